/** Checks each run of a campaign against its command's flags and inputs, and spells it one way. */

import { formatPlace, type Warn } from "../base/errors.ts";
import { parseArguments } from "../base/flags/arguments.ts";
import type { Arguments, Option } from "../base/flags/model.ts";
import { BATCH_OPTIONS } from "../batch/flags.ts";
import { DIAGNOSTICS_OPTIONS } from "../diagnostics/flags.ts";
import { readDiagnosticsSettings } from "../diagnostics/settings.ts";
import { REPLAY_OPTIONS } from "../mpi/flags.ts";
import { PROGRAM_OPTIONS } from "../programs/flags.ts";
import { Campaign } from "./campaign.ts";
import { FIGURES_FILE } from "./figures.ts";
import type { Limits, Plan, RunWords, SweepCommand } from "./model.ts";
import { type CheckedRun, planCampaign } from "./plan.ts";
import { type FileGroup, RunInputs } from "./run_inputs.ts";

const OPTIONS = { batch: BATCH_OPTIONS, replay: REPLAY_OPTIONS, run: PROGRAM_OPTIONS };

/** `overlaps` says whether several runs may be alive at once. */
export function planSweep(
  campaignPath: string,
  limits: Limits,
  overlaps: boolean,
  warn: Warn,
): Promise<Plan> {
  const campaign = new Campaign(campaignPath);
  const checker = new RunChecker(campaign, new RunInputs(campaign, overlaps, onceEach(warn)));
  return planCampaign(campaign, (words) => checker.check(words), limits);
}

function onceEach(warn: Warn): Warn {
  const given = new Set<string>();
  return (message, place) => {
    const key = `${place && formatPlace(place)} ${message}`;
    if (!given.has(key)) warn(message, place);
    given.add(key);
  };
}

class RunChecker {
  readonly #command: SweepCommand;
  readonly #options: readonly Option[];
  readonly #groupNumbers = new Map<FileGroup, number>();
  readonly #filesByGroups = new Map<string, FileGroup>();
  readonly #diagnosticsSeen = new Set<string>();

  constructor(private readonly campaign: Campaign, private readonly inputs: RunInputs) {
    this.#command = campaign.command;
    // By name, so that the ids of runs do not depend on the order of the help.
    this.#options = [...OPTIONS[this.#command], ...DIAGNOSTICS_OPTIONS]
      .sort((one, other) => one.name < other.name ? -1 : 1);
  }

  async check(words: readonly string[]): Promise<CheckedRun> {
    const args = parseArguments(this.#command, words, this.#options);
    this.#checkDiagnostics(args);
    const groups = await this.inputs[this.#command](args);
    return { ...this.#spell(args), files: this.#joined(groups) };
  }

  #checkDiagnostics(args: Arguments): void {
    const key = JSON.stringify(DIAGNOSTICS_OPTIONS.map(({ name }) => args.values(name)));
    if (this.#diagnosticsSeen.has(key)) return;
    this.#diagnosticsSeen.add(key);
    readDiagnosticsSettings(args);
  }

  /** In one spelling and one order, however the campaign has them. */
  #spell(args: Arguments): RunWords {
    const flags: string[] = [], outputs: [string, string][] = [];
    for (const { name, value, verbatimWords = 1, output } of this.#options) {
      const flag = `--${name}`, values = args.values(name);
      if (output || name === "crash-dir") {
        const path = values[0] ?? output?.defaults?.[0] ?? addedOutput(this.#command, name, args);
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
