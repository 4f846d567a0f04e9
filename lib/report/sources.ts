/** Tells what each operand of `prony report` names, and reads it. */

import { basename, join } from "@std/path";
import { InputError } from "../base/mod.ts";
import { InputFile } from "../base/io/mod.ts";
import { readBatchRun } from "./batch_run.ts";
import type { BatchRun, Source, Sweep, Timeline } from "./model.ts";
import { readSweep, SWEEP_TABLE, titleInSweep } from "./sweep.ts";
import { readTimeline } from "./timeline.ts";

/** What ends the names of a run's files, so that `easy_*` names the run `easy`. */
const RUN_FILE = new RegExp(
  "((jobs|schedule|machine_states|consumed_energy|pstate_changes|energy_shares|log_waits|" +
    "outages|cores|groups|calendar)\\.csv(\\.gz)?|" +
    "schedule\\.trace|(schedule|real_exec_info)\\.json|partial)$",
);

export class Sources {
  readonly runs: BatchRun[] = [];
  readonly timelines: Timeline[] = [];
  readonly sweeps: Sweep[] = [];
  /** Every file that was read. */
  readonly paths = new Set<string>();

  add(operand: string): void {
    // Batsim 4 puts "_" after the prefix, and Batsim 5 nothing.
    for (const stem of [`${operand}_`, operand.replace(RUN_FILE, ""), `${operand}/`]) {
      const name = stem.replace(/[_/]$/, "") || operand, jobsPath = this.#find(`${stem}jobs.csv`);
      if (jobsPath === undefined) continue;
      if (this.runs.some((run) => run.name === name)) return;
      const run = readBatchRun(name, jobsPath, (ending) => this.#find(stem + ending));
      return void this.runs.push(titled(run, jobsPath));
    }
    if (InputFile.find(operand, "results") === undefined) {
      const table = this.#find(join(operand, SWEEP_TABLE));
      if (table !== undefined) return void this.sweeps.push(readSweep(operand, table));
      throw new InputError(
        `Found no results: there is no ${operand}_jobs.csv, no ${join(operand, SWEEP_TABLE)} and ` +
          "no file of this name. Give the -e prefix of a batch run, a Paje file or a sweep's folder",
        { file: operand },
      );
    }
    this.paths.add(operand);
    if (basename(operand, ".gz") === SWEEP_TABLE) this.sweeps.push(readSweep(operand, operand));
    else if (!/\.[ct]sv(\.gz)?$/i.test(operand)) {
      this.timelines.push(titled(readTimeline(operand), operand));
    } else this.runs.push(readBatchRun(operand, operand, () => undefined));
  }

  /** The file's path, or that of its packed form, if there is one. */
  #find(path: string): string | undefined {
    const found = [path, `${path}.gz`].find((it) => InputFile.find(it, "results") !== undefined);
    if (found !== undefined) this.paths.add(found);
    return found;
  }
}

function titled<Read extends Source>(source: Read, path: string): Read {
  return { ...source, title: titleInSweep(path) };
}
