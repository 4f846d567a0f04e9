/** How the runs of a plan are written out. */

import { shellWord } from "../base/mod.ts";
import type { Plan, Run } from "./model.ts";

/** The words after `prony`, for a run that writes in `folder`. */
export function commandWords({ command }: Plan, run: Run, folder: string): string[] {
  // Outputs are patterns.
  const inFolder = (name: string) => folder.replaceAll("%", "%%") + (name && `/${name}`);
  const outputs = run.outputs.flatMap(([flag, name]) => [flag, inFolder(name)]);
  const separator = run.operands.some((word) => word.startsWith("-")) ? ["--"] : [];
  return [command, ...run.flags, ...outputs, ...separator, ...run.operands];
}

/** Such as `--hosts=128 --scheduler=easy`. It is safe on a terminal. */
export function describeParameters(
  { parameterNames }: Plan,
  parameters: readonly string[],
): string {
  return parameters.map((value, at) => `${parameterNames[at]}=${shellWord(value)}`).join(" ");
}
