/** Plans a campaign with what only `cli` knows: the commands' flags, and how they read inputs. */

import { formatPlace, InputError, type Warn } from "../base/errors.ts";
import { readSettings } from "../diagnostics/settings.ts";
import { Campaign } from "../sweep/campaign.ts";
import { FIGURES_FILE } from "../sweep/figures.ts";
import type { Limits, Plan, RunWords, SweepCommand } from "../sweep/model.ts";
import { type CheckedRun, planCampaign } from "../sweep/plan.ts";
import { parseArguments } from "./options/arguments.ts";
import { command as batch } from "./commands/batch.ts";
import { BATCH_TYPES } from "../batch/options.ts";
import { readFlags } from "./options/values.ts";
import { fixedEndpoint } from "../batch/schedulers/choice.ts";
import type { Arguments, Option } from "./command.ts";
import { DIAGNOSTICS_OPTIONS } from "./options/diagnostics.ts";
import { command as replay } from "./commands/replay.ts";
import { command as run } from "./commands/run.ts";
import { readSanitizerOptions } from "./options/runs.ts";
import { type FileGroup, SweepInputs } from "./sweep_inputs.ts";

/** `overlaps` says whether several runs may be alive at once. */
export async function planSweep(
  campaignPath: string,
  limits: Limits,
  overlaps: boolean,
  warn: Warn,
): Promise<Plan> {
  const campaign = new Campaign(campaignPath), start = Deno.cwd();
  const checker = new RunChecker(campaign, overlaps, onceEach(warn));
  // Paths inside the inputs, too, must lead where they will for the runs.
  Deno.chdir(campaign.folder);
  try {
    return await planCampaign(campaign, (words) => checker.check(words), limits);
  } finally {
    Deno.chdir(start);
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

class RunChecker {
  readonly #command: SweepCommand;
  readonly #options: readonly Option[];
  readonly #inputs: SweepInputs;
  readonly #groupNumbers = new Map<FileGroup, number>();
  readonly #filesByGroups = new Map<string, FileGroup>();
  readonly #diagnosticsSeen = new Set<string>();
  readonly #endpoints = new Set<string>();

  constructor(
    { command, inputs }: Campaign,
    private readonly overlaps: boolean,
    private readonly warn: Warn,
  ) {
    this.#command = command;
    // By name, so that the ids of runs do not depend on the order of the help.
    this.#options = [...{ batch, replay, run }[command].options, ...DIAGNOSTICS_OPTIONS]
      .sort((one, other) => one.name < other.name ? -1 : 1);
    this.#inputs = new SweepInputs(inputs, warn);
  }

  async check(words: readonly string[]): Promise<CheckedRun> {
    const args = parseArguments(this.#command, words, this.#options);
    this.#checkDiagnostics(args);
    const groups = await this.#inputs[this.#command](args);
    if (this.#command === "batch" && this.overlaps) this.#claimEndpoint(args);
    return { ...this.#spell(args), files: this.#joined(groups) };
  }

  #checkDiagnostics(args: Arguments): void {
    const key = JSON.stringify(DIAGNOSTICS_OPTIONS.map(({ name }) => args.values(name)));
    if (this.#diagnosticsSeen.has(key)) return;
    this.#diagnosticsSeen.add(key);
    readSettings(args);
    readSanitizerOptions(args);
  }

  #claimEndpoint(args: Arguments): void {
    const endpoint = fixedEndpoint(readFlags(args, BATCH_TYPES));
    if (endpoint === undefined) return;
    if (!this.#endpoints.has(endpoint)) return void this.#endpoints.add(endpoint);
    throw new InputError(
      `Several runs would talk to one scheduler at ${endpoint}: add --scheduler NAME, or ` +
        "--scheduler-cmd with {endpoint} in it, or sweep with --jobs 1",
    );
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
    if (!this.#filesByGroups.has(key)) this.#filesByGroups.set(key, groups.flat());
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
