/** Which files go by one prefix, and the marker that says when they are not whole. */

import { reasonOf, SurroundingsError } from "../../base/mod.ts";
import { isEntry, writeWholeFiles } from "../../base/io/mod.ts";
import { writeText } from "../../diagnostics/mod.ts";

const ENERGY_NAMES = ["consumed_energy.csv", "energy_shares.csv"] as const;
/** Batsim 5's totals. Only a whole run writes them, at its end. */
const TOTALS_NAMES = ["schedule.json", "real_exec_info.json"] as const;
const BATSIM_4_NAMES = ["schedule.csv", "schedule.trace"] as const;
const NAMES = [
  "jobs.csv",
  "machine_states.csv",
  "pstate_changes.csv",
  "log_waits.csv",
  "groups.csv",
  "calendar.csv",
  "outages.csv",
  "cores.csv",
  ...ENERGY_NAMES,
] as const;

export type OutputName = (typeof NAMES | typeof TOTALS_NAMES | typeof BATSIM_4_NAMES)[number];

export interface OutputChoice {
  readonly isBatsim5?: boolean;
  readonly energy: boolean;
  /** Batsim 4 also writes them whenever it counts energy. */
  readonly pstateChanges?: boolean;
  readonly machineStates: boolean;
  readonly scheduleTrace: boolean;
  readonly outages?: boolean;
  readonly cores?: boolean;
  /** Those that only a log or a site has. */
  readonly logTables?: readonly OutputName[] | undefined;
}

export class OutputFiles {
  readonly markerPath: string;
  readonly isBatsim5: boolean;
  /** What comes between the prefix and a file's name. */
  readonly separator: string;
  /** The prefix, expanded and with the separator. */
  readonly stem: string;
  readonly #written: readonly OutputName[];
  /** All that a run of this version of Batsim may write. */
  readonly #known: readonly OutputName[];

  /** Changes no file that is already there. `claim` expands a pattern and reserves that path. */
  constructor(pattern: string, choice: OutputChoice, claim: (pattern: string) => string) {
    const isBatsim5 = this.isBatsim5 = choice.isBatsim5 ?? false;
    const hasPstates = choice.pstateChanges || (choice.energy && !isBatsim5);
    this.separator = isBatsim5 ? "" : "_";
    this.#known = [...NAMES, ...isBatsim5 ? TOTALS_NAMES : BATSIM_4_NAMES];
    this.#written = [
      "jobs.csv",
      ...isBatsim5 ? [] : ["schedule.csv"] as const,
      ...hasPstates ? ["pstate_changes.csv"] as const : [],
      ...choice.machineStates ? ["machine_states.csv"] as const : [],
      ...choice.scheduleTrace ? ["schedule.trace"] as const : [],
      ...choice.energy ? ENERGY_NAMES : [],
      ...choice.outages ? ["outages.csv"] as const : [],
      ...choice.cores ? ["cores.csv"] as const : [],
      ...choice.logTables ?? [],
    ];
    const [jobsPath] = this.#written.map((name) => claim(pattern + this.separator + name));
    this.stem = jobsPath!.slice(0, -"jobs.csv".length);
    this.markerPath = `${this.stem}partial`;
  }

  /** Every path that a run writes or removes. */
  get touchedPaths(): string[] {
    return [...this.#known.map((name) => this.pathOf(name)), this.markerPath];
  }

  has(name: OutputName): boolean {
    return this.#written.includes(name);
  }

  pathOf(name: OutputName): string {
    return this.stem + name;
  }

  /** The marker comes first and goes last, so that it also stands after SIGKILL. */
  begin(commandLine: string): void {
    const text =
      "The results with this prefix are partial: they hold only what had happened so far.\n" +
      "For whole ones, mend the cause and run again from the start:\n" +
      `  ${commandLine}\n` +
      "If no cause follows, the run is still going, or was killed or crashed.\n";
    writeWholeFiles("marker of partial results", [[this.markerPath, text]]);
    for (const name of this.#known) if (!this.has(name)) remove(this.pathOf(name));
  }

  markWhole(): void {
    remove(this.markerPath);
  }

  noteCause(cause: string): void {
    try {
      using marker = Deno.openSync(this.markerPath, { append: true });
      // A link may have taken its place since.
      if (!isEntry(marker, Deno.lstatSync(this.markerPath))) return;
      writeText(marker, `Cause: ${cause}\n`);
    } catch {
      // The disk is full. The marker stands, and the cause also goes to stderr.
    }
  }
}

function remove(path: string): void {
  try {
    Deno.removeSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    throw new SurroundingsError(`${path}: Cannot remove this outdated file: ${reasonOf(error)}`);
  }
}
