/** Checks each run of a campaign against its command's flags and inputs, and spells it one way. */

import { isAbsolute, join } from "@std/path";
import { formatPlace, InputError, shellWord, type Warn } from "../base/mod.ts";
import { type Arguments, type Option, parseArguments } from "../base/flags/mod.ts";
import { pathFrom } from "../base/io/mod.ts";
import { BATCH_OPTIONS, BATSIM_5_OPTIONS, isBatsim5Command, withConfig } from "../batch/mod.ts";
import { DIAGNOSTICS_OPTIONS, readDiagnosticsSettings } from "../diagnostics/mod.ts";
import { REPLAY_OPTIONS } from "../mpi/mod.ts";
import { PROGRAM_OPTIONS } from "../programs/mod.ts";
import { Campaign } from "./campaign.ts";
import { FIGURES_FILE } from "./figures.ts";
import { RUN_FILES } from "./folder.ts";
import { digestOf, Inputs } from "./inputs.ts";
import type { InputSet, Limits, Plan, Run, RunWords, SweepCommand } from "./model.ts";
import { type FileGroup, RunInputs } from "./run_inputs.ts";

const ID_DIGITS = 16;
const OPTIONS = { batch: BATCH_OPTIONS, replay: REPLAY_OPTIONS, run: PROGRAM_OPTIONS };

/** `overlaps` says whether several runs may be alive at once. */
export async function planSweep(
  campaignPath: string,
  limits: Limits,
  overlaps: boolean,
  warn: Warn,
): Promise<Plan> {
  const campaign = new Campaign(campaignPath);
  const checker = new RunChecker(campaign, new RunInputs(campaign, overlaps, onceEach(warn)));
  const { command, folder: workingFolder, parameterNames, replications } = campaign;
  const inputs = new Inputs(workingFolder), runs = new Map<string, Run>();
  const inputSets: InputSet[] = [], setNumbers = new Map<readonly string[], number>();
  for (const { parameters, words, placeOfFault } of campaign.combinations()) {
    try {
      const { files, flags, outputs, operands } = await checker.check(words);
      for (const [flag, name] of outputs) requireInsideRun(flag, name);
      const id = `${command}-${digestOf([flags, outputs, operands]).slice(0, ID_DIGITS)}`;
      if (runs.has(id)) {
        const twice = parameters.length === (replications ? 2 : 1)
          ? `"${parameters[0]}"`
          : "a value";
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
  return {
    command,
    workingFolder,
    parameterNames,
    replications,
    limits,
    inputSets,
    runs: [...runs.values()],
  };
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

function onceEach(warn: Warn): Warn {
  const given = new Set<string>();
  return (message, place) => {
    const key = `${place && formatPlace(place)} ${message}`;
    if (!given.has(key)) warn(message, place);
    given.add(key);
  };
}

/** With the diagnostics, and by name, so that the ids of runs do not depend on the order of the help. */
function inOrder(options: readonly Option[]): Option[] {
  return [...options, ...DIAGNOSTICS_OPTIONS].sort((one, other) => one.name < other.name ? -1 : 1);
}

class RunChecker {
  readonly #options: readonly Option[];
  readonly #batsim5Options = inOrder(BATSIM_5_OPTIONS);
  readonly #groupNumbers = new Map<FileGroup, number>();
  readonly #filesByGroups = new Map<string, FileGroup>();
  readonly #diagnosticsSeen = new Set<string>();

  constructor(private readonly campaign: Campaign, private readonly inputs: RunInputs) {
    this.#options = inOrder(OPTIONS[campaign.command]);
  }

  /** `words` follow the command's name. Runs that read the same `files` get the same array. */
  async check(words: readonly string[]): Promise<RunWords & { files: FileGroup }> {
    const { command, shownFolder } = this.campaign;
    const locate = (path: string) => pathFrom(shownFolder, path);
    const isBatsim5 = command === "batch" && isBatsim5Command(words, locate);
    const options = isBatsim5 ? this.#batsim5Options : this.#options;
    if (isBatsim5) words = withConfig(words, options, locate);
    const args = parseArguments(command, words, options);
    this.#checkDiagnostics(args);
    const groups = await (isBatsim5 ? this.inputs.batsim5(args) : this.inputs[command](args));
    return { ...this.#spell(args, options), files: this.#joined(groups) };
  }

  #checkDiagnostics(args: Arguments): void {
    const key = JSON.stringify(DIAGNOSTICS_OPTIONS.map(({ name }) => args.values(name)));
    if (this.#diagnosticsSeen.has(key)) return;
    this.#diagnosticsSeen.add(key);
    readDiagnosticsSettings(args);
  }

  /** In one spelling and one order, however the campaign has them. */
  #spell(args: Arguments, options: readonly Option[]): RunWords {
    const flags: string[] = [], outputs: [string, string][] = [];
    for (const { name, value, verbatimWords = 1, output } of options) {
      const flag = `--${name}`, values = args.values(name);
      if (output || name === "crash-dir") {
        const path = values[0] ?? output?.defaults?.[0] ??
          addedOutput(this.campaign.command, name, args);
        if (path !== undefined) outputs.push([flag, path]);
      } else if (value === undefined && args.has(name)) flags.push(flag);
      else {
        flags.push(...values.flatMap((word, at) => {
          if (at % verbatimWords > 0) return [word];
          return word.startsWith("-") ? [`${flag}=${word}`] : [flag, word];
        }));
      }
    }
    return { flags, outputs, operands: args.operands };
  }

  /** A list may have thousands of files, so no run pays for more than its groups. */
  #joined(groups: readonly FileGroup[]): FileGroup {
    const numbers = this.#groupNumbers;
    for (const group of groups) if (!numbers.has(group)) numbers.set(group, numbers.size);
    const key = groups.map((group) => numbers.get(group)).join();
    if (!this.#filesByGroups.has(key)) {
      // A plan's paths start from the campaign's folder.
      const start = `${this.campaign.shownFolder}/`;
      const shorten = (path: string) => path.startsWith(start) ? path.slice(start.length) : path;
      this.#filesByGroups.set(key, groups.flat().map(shorten));
    }
    return this.#filesByGroups.get(key)!;
  }
}

/** What a sweep asks of every run. The figures of a batch run come with `outputsOf`. */
function addedOutput(command: SweepCommand, name: string, args: Arguments): string | undefined {
  if (name === "crash-dir") return "";
  return name === "figures" && command !== "batch" && !args.has("explore")
    ? FIGURES_FILE
    : undefined;
}
