/** A sweep's folder: its plan, and a folder for each run. A run is done once it has an outcome. */

import { resolve } from "@std/path";
import manifest from "../../deno.json" with { type: "json" };
import { filesBelow, refuseForeignLink, statusOf } from "../base/io/mod.ts";
import { InputError } from "../base/mod.ts";
import { areBatsimFigures, correctedFigures } from "../report/mod.ts";
import { changing, discard, readRecord, writeRecord } from "./files.ts";
import { SweepLock } from "./lock.ts";
import { type Figures, OK, type Outcome, type Plan, type Run } from "./model.ts";

const FORMAT = 1;
const MARKER = "sweep-format.json";
const PLAN = "sweep-plan.json";
export const RESULTS = "results.csv";
/** Only a sweep with replications has these. */
export const INTERVALS = "intervals.csv", DIFFERENCES = "differences.csv";

/** The sweep's own files in the folder of a run. */
export const RUN_FILES = {
  command: "command.sh",
  stdout: "stdout.txt",
  log: "log.txt",
  process: "process.json",
  outcome: "outcome.json",
} as const;

interface OutcomeRecord extends Outcome {
  /** The digest of the inputs that it had. */
  readonly inputs: string;
  /** Of a good run's outputs. */
  readonly sizesBytes?: Readonly<Record<string, number>>;
}

/** Creates the folder if need be, and keeps other sweeps out: `using lock = lockFolder(path)`. */
export function lockFolder(path: string): SweepLock {
  if (statusOf(path)?.isDirectory === false) {
    throw new InputError("This is a file: name a folder for the sweep", { file: path });
  }
  // Looked for first, since a sweep that is starting now writes them after its marker.
  const names = [RESULTS, PLAN, "runs", "lock", "trash"];
  const taken = names.find((name) => statusOf(`${path}/${name}`));
  for (const name of names) refuseForeignLink(`${path}/${name}`);
  if (statusOf(`${path}/${MARKER}`)) checkFormat(path);
  else if (taken !== undefined) {
    throw new InputError(
      `This folder holds "${taken}" but is no sweep's, since it has no ${MARKER}: name another`,
      { file: path },
    );
  } else {
    changing(path, () => Deno.mkdirSync(path, { recursive: true }));
    writeRecord(`${path}/${MARKER}`, { format: FORMAT });
  }
  return new SweepLock(path);
}

function checkFormat(path: string): void {
  const file = `${path}/${MARKER}`, format = readRecord<{ format: unknown }>(file)?.format;
  if (format === FORMAT) return;
  throw new InputError(
    typeof format === "number"
      ? `This sweep has format ${format}, and this prony reads format ${FORMAT}: use a newer prony`
      : "Found no sweep here: name the folder that a sweep was given with -o",
    { file: statusOf(file) ? file : path },
  );
}

export class SweepFolder {
  /** Absolute. */
  readonly path: string;

  /** With the plan of the last sweep. It takes no lock and writes nothing. */
  static open(path: string): SweepFolder {
    checkFormat(path);
    const file = `${path}/${PLAN}`, plan = readRecord<Plan>(file);
    if (Array.isArray(plan?.runs)) return new SweepFolder(path, plan as Plan);
    throw new InputError("The plan is missing or damaged: start the campaign again", { file });
  }

  /** `shownPath` is as the user wrote it. */
  constructor(readonly shownPath: string, readonly plan: Plan) {
    this.path = resolve(shownPath);
  }

  /** Makes its plan the one that `open` finds, and clears what killed sweeps left. Needs the lock. */
  savePlan(): void {
    this.#settleIntervals();
    for (const { name } of changing(this.path, () => [...Deno.readDirSync(this.path)])) {
      const isDraft = [PLAN, RESULTS, INTERVALS, DIFFERENCES].some((file) =>
        name.startsWith(`${file}.`)
      ) &&
        name.endsWith(".unfinished");
      if (isDraft) discard(`${this.path}/${name}`);
    }
    discard(`${this.path}/trash`);
    writeRecord(`${this.path}/${PLAN}`, this.plan);
  }

  /** Files of those names are the sweep's own only if its last plan had replications. */
  #settleIntervals(): void {
    const wereOwn = readRecord<Plan>(`${this.path}/${PLAN}`)?.replications !== undefined;
    for (const name of [INTERVALS, DIFFERENCES]) {
      if (wereOwn) discard(`${this.path}/${name}`);
      else if (this.plan.replications !== undefined && statusOf(`${this.path}/${name}`)) {
        const file = `${this.shownPath}/${name}`;
        throw new InputError("Replications would replace this file: move it away", { file });
      }
    }
  }

  folderOf(run: Run): string {
    return `${this.path}/runs/${run.id}`;
  }

  /** Nothing if it has none, is outdated, had other inputs, or has lost an output since. */
  outcomeOf(run: Run): Outcome | undefined {
    const folder = this.folderOf(run);
    const record = readRecord<OutcomeRecord>(`${folder}/${RUN_FILES.outcome}`);
    if (typeof record?.status !== "string" || record.inputs !== this.inputsOf(run)) return;
    if (this.plan.outdatedVersions?.includes(record.version!)) return;
    const isWhole = Object.entries(record.sizesBytes ?? {})
      .every(([name, sizeBytes]) => statusOf(`${folder}/${name}`)?.size === sizeBytes);
    return isWhole ? record as OutcomeRecord : undefined;
  }

  /** By id, for the runs that have one. */
  outcomes(): Map<string, Outcome> {
    const outcomes = new Map<string, Outcome>();
    for (const run of this.plan.runs) {
      const outcome = this.outcomeOf(run);
      if (outcome) outcomes.set(run.id, outcome);
    }
    return outcomes;
  }

  /** Those of `outcome`. Batsim's, which prony 0.1.0 stored, are corrected once. Needs the lock. */
  figuresOf(run: Run, { figures }: Outcome): Figures | undefined {
    if (figures === undefined || !areBatsimFigures(Object.keys(figures))) return figures;
    const folder = this.folderOf(run), path = `${folder}/${RUN_FILES.outcome}`;
    const record = readRecord<OutcomeRecord>(path);
    if (!areBatsimFigures(Object.keys(record?.figures ?? {}))) return record?.figures;
    const corrected = correctedFigures(figures, folder);
    writeRecord(path, { ...record, figures: corrected });
    return corrected;
  }

  /** What is missing, has failed or has a changed input. */
  runsToDo(outcomes: ReadonlyMap<string, Outcome> = this.outcomes()): Run[] {
    return this.plan.runs.filter(({ id }) => outcomes.get(id)?.status !== OK);
  }

  /** Removes all that an earlier attempt left, in one step. Files still open go with it. */
  clear(run: Run): void {
    const folder = this.folderOf(run), aside = `${this.path}/trash/${crypto.randomUUID()}`;
    if (!statusOf(folder)) return;
    changing(folder, () => {
      Deno.mkdirSync(`${this.path}/trash`, { recursive: true });
      Deno.renameSync(folder, aside);
    });
    discard(aside);
  }

  /** Also for a run that could not tell its own end, or never began. It replaces any outcome. */
  record(run: Run, outcome: Outcome): void {
    const folder = this.folderOf(run);
    changing(folder, () => {
      Deno.mkdirSync(folder, { recursive: true });
      const record: OutcomeRecord = {
        ...outcome,
        inputs: this.inputsOf(run),
        version: manifest.version,
        sizesBytes: outcome.status === OK ? outputSizes(folder) : undefined,
      };
      writeRecord(`${folder}/${RUN_FILES.outcome}`, record);
    });
  }

  /** The digest of all that the run reads. */
  inputsOf(run: Run): string {
    return this.plan.inputSets[run.inputSet]!.digest;
  }
}

function outputSizes(folder: string): Record<string, number> {
  const { command, log, process, outcome } = RUN_FILES;
  const others: string[] = [command, log, process, outcome];
  // NFS keeps a removed file as `.nfs...` while it is open.
  const names = filesBelow(folder).filter((it) => !others.includes(it) && !it.startsWith(".nfs"));
  return Object.fromEntries(names.map((name) => [name, Deno.statSync(`${folder}/${name}`).size]));
}
