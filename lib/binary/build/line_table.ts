/** The table in which the signal library looks up the TypeScript line of a bundle's line. */

import { eachMapping, type EncodedSourceMap, TraceMap } from "@jridgewell/trace-mapping";

/** `@NAME`, then for each generated line `FILE:LINE` of its first mapping, or nothing. */
export function lineTable(bundleName: string, map: EncodedSourceMap): string {
  const origins: string[] = [];
  eachMapping(new TraceMap(map), ({ generatedLine, source, originalLine }) => {
    if (source !== null) origins[generatedLine - 1] ??= `${source}:${originalLine}`;
  });
  return `${[`@${bundleName}`, ...origins].join("\n")}\n`;
}
