/** What keeps a process from going on, of which the process itself knows nothing. */

import { readSystemFile } from "../diagnostics/mod.ts";

export type Hold = "debugged" | "suspended";

const ESTABLISHED = "01";

/** `inspector` is the address of a simulation's inspector, or empty. */
export function holdOn(pid: number, inspector = ""): Hold | undefined {
  const state = /^State:\s+(\w)/m.exec(readSystemFile(`/proc/${pid}/status`))?.[1];
  if (state === "T") return "suspended";
  // A simulation sleeps only for its debugger, its brake or a scheduler outside it.
  const isHeld = state === "t" || (state === "S" && inspector !== "" && hasClient(pid, inspector));
  return isHeld ? "debugged" : undefined;
}

/** Chrome and VS Code count too, which is why the sockets are asked and not `prony attach`. */
function hasClient(pid: number, inspector: string): boolean {
  const port = Number(URL.parse(inspector)?.port).toString(16).toUpperCase().padStart(4, "0");
  return new RegExp(`^ *\\d+: \\w+:${port} \\S+ ${ESTABLISHED} `, "m")
    .test(readSystemFile(`/proc/${pid}/net/tcp`));
}
