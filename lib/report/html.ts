/** The one file that holds a report: its data, and the script that draws it. */

import type { Report } from "./model.ts";
import { pack } from "./packing.ts";

/** Users' text is only in the packed data, so none of it is ever read as markup. */
export function reportHtml(report: Report, pageScript: string): string {
  const { createHash } = process.getBuiltinModule("node:crypto");
  const { gzipSync } = process.getBuiltinModule("node:zlib");
  const script = pageScript.replaceAll(/<(?=\/script|!--)/gi, "\\x3C");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; ` +
    "img-src data:; base-uri 'none'; form-action 'none'";
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>prony report</title>
<body>
<noscript>This report is drawn by its own script: allow JavaScript for this file.</noscript>
<script type="text/plain" id="data">${
    gzipSync(pack(report), { level: 3 }).toString("base64")
  }</script>
<!-- The script includes d3 (Mike Bostock, ISC licence) and jStat (MIT licence). -->
<script type="module">${script}</script>
</body>
</html>
`;
}
