/** The script of a report: it unpacks the data that the file holds, and draws it. */

import chartStyle from "uplot/dist/uPlot.min.css" with { type: "text" };
import type { Report } from "../model.ts";
import { unpack } from "../packing.ts";
import { addBatchSection } from "./batch_section.ts";
import { element, titleOf } from "./dom.ts";
import { addReplaySection } from "./replay_section.ts";
import pageStyle from "./style.css" with { type: "text" };
import { addSweepSection } from "./sweep_section.ts";

async function readReport(): Promise<Report> {
  const text = atob(document.getElementById("data")!.textContent!);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return unpack(await new Response(stream).arrayBuffer());
}

const { version, runs, timelines, sweeps } = await readReport();
const title = [...runs, ...timelines, ...sweeps].map(titleOf).join(", ");
document.title = `${title} – prony report`;
document.head.append(element("style", "", chartStyle, pageStyle));
const main = element("main", "", element("h1", "", title));
const tooltip = Object.assign(element("dl"), { id: "tooltip", role: "tooltip", hidden: true });
document.body.append(main, tooltip);
const section = () => main.appendChild(element("section"));
if (runs.length > 0) addBatchSection(section(), runs);
if (timelines.length > 0) addReplaySection(section(), timelines);
for (const sweep of sweeps) addSweepSection(section(), sweep);
main.append(element("footer", "hint", `Written by prony ${version}. Dates are simulated time.`));
