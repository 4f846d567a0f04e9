/** The script of a report: it unpacks the data that the file holds, and draws it. */

import type { Report } from "../model.ts";
import { unpack } from "../packing.ts";
import { addBatchSection } from "./batch/section.ts";
import { helpElement } from "./chart/keys.ts";
import { tooltipElement } from "./chart/tooltip.ts";
import { element, titleOf } from "./dom.ts";
import { addReplaySection } from "./replay/section.ts";
import pageStyle from "./style.css" with { type: "text" };
import { addSweepSection } from "./sweep/section.ts";
import { addTreeSection } from "./tree_section.ts";

async function readReport(): Promise<Report> {
  const text = atob(document.getElementById("data")!.textContent!);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return unpack(await new Response(stream).arrayBuffer());
}

const { version, runs, timelines, sweeps, trees } = await readReport();
const title = [...runs, ...timelines, ...sweeps, ...trees].map(titleOf).join(", ");
document.title = `${title} – prony report`;
document.head.append(element("style", "", pageStyle));
const main = element("main", "", element("h1", "", title), helpElement());
document.body.append(main, tooltipElement());
const section = () => main.appendChild(element("section"));
if (runs.length > 0) addBatchSection(section(), runs);
if (timelines.length > 0) addReplaySection(section(), timelines);
sweeps.forEach((sweep, at) => addSweepSection(section(), sweep, `sweep${at + 1}`));
trees.forEach((tree, at) => addTreeSection(section(), tree, `tree${at + 1}`));
main.append(element("footer", "hint", `Written by prony ${version}.`));
// The reader has pasted the address of another view.
addEventListener("hashchange", () => location.reload());
