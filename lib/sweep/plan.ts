/** From a campaign to checked runs. */

import { isAbsolute, join } from "@std/path";
import { InputError } from "../base/errors.ts";
import { shellWord } from "../base/text/shell.ts";
import type { Campaign } from "./campaign.ts";
import { RUN_FILES } from "./folder.ts";
import { digestOf, Inputs } from "./inputs.ts";
import type { InputSet, Limits, Plan, Run, RunWords } from "./model.ts";

const ID_DIGITS = 16;

export interface CheckedRun extends RunWords {
  /** All the files that it reads. Runs with the same files should get the same array. */
  readonly files: readonly string[];
}

/** Is given the words after the command's name, and throws an `InputError` if they cannot run. */
type CheckRun = (words: readonly string[]) => Promise<CheckedRun>;

export async function planCampaign(
  campaign: Campaign,
  check: CheckRun,
  limits: Limits,
): Promise<Plan> {
  const { command, folder: workingFolder, parameterNames } = campaign;
  const inputs = new Inputs(workingFolder), runs = new Map<string, Run>();
  const inputSets: InputSet[] = [], setNumbers = new Map<readonly string[], number>();
  for (const { parameters, words, placeOfFault } of campaign.combinations()) {
    try {
      const { files, flags, outputs, operands } = await check(words);
      for (const [flag, name] of outputs) requireInsideRun(flag, name);
      const id = `${command}-${digestOf([flags, outputs, operands]).slice(0, ID_DIGITS)}`;
      if (runs.has(id)) {
        const twice = parameters.length === 1 ? `"${parameters[0]}"` : "a value";
        throw new InputError(`An earlier run is the same: the matrix has ${twice} twice, keep one`);
      }
      if (!setNumbers.has(files)) {
        setNumbers.set(files, inputSets.push(inputs.setOf([...files, ...campaign.inputs])) - 1);
      }
      runs.set(id, { id, parameters, flags, outputs, operands, inputSet: setNumbers.get(files)! });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const run = ["prony", command, ...words].map(shellWord).join(" ");
      throw new InputError(`${error.message}\n  in the run: ${run}`, placeOfFault(error));
    }
  }
  return { command, workingFolder, parameterNames, limits, inputSets, runs: [...runs.values()] };
}

function requireInsideRun(flag: string, name: string): void {
  if (isAbsolute(name) || name.split("/").includes("..")) {
    throw new InputError(
      `${flag} cannot be "${name}", since each run writes in its own folder: give a plain name`,
    );
  }
  if (Object.values<string>(RUN_FILES).includes(join(name))) {
    throw new InputError(`${flag} cannot be "${name}", which the sweep writes: give another name`);
  }
}

/** The words after `prony`, for a run that writes in `folder`. */
export function commandWords({ command }: Plan, run: Run, folder: string): string[] {
  // Outputs are patterns.
  const inFolder = (name: string) => folder.replaceAll("%", "%%") + (name && `/${name}`);
  const outputs = run.outputs.flatMap(([flag, name]) => [flag, inFolder(name)]);
  const separator = run.operands.some((word) => word.startsWith("-")) ? ["--"] : [];
  return [command, ...run.flags, ...outputs, ...separator, ...run.operands];
}

/** Such as `--hosts=128 --scheduler=easy`. It is safe on a terminal. */
export function describeParameters({ parameterNames }: Plan, { parameters }: Run): string {
  return parameterNames.map((name, at) => `${name}=${shellWord(parameters[at]!)}`).join(" ");
}
