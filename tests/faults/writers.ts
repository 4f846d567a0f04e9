/** Every way in which a command writes a result, on the shipped examples. */

import { cpSync } from "node:fs";
import { assertEquals } from "@std/assert";
import { readTextTree } from "../../lib/base/io/mod.ts";
import { JOBS_HEADER } from "../../lib/batch/batsim4/results/jobs_table.ts";
import { inProject, runProny, TemporaryFolder } from "../support/prony.ts";

const REPLAY = "replay -p fat-tree.xml halo.trace";
const RUN = "run -p fat-tree.xml halo.ts";
export const BATCH = "batch -p batch-cluster.xml -w jobs.json --scheduler easy";

/** Each writes in the folder `to`. */
export const WRITERS = {
  paje: `${REPLAY} --paje to/run.paje`,
  perfetto: `${REPLAY} --perfetto to/run.json`,
  figures: `${REPLAY} --figures to/figures.json`,
  record: `${RUN} --record to`,
  batch: `${BATCH} -E -e to/out`,
  decisions: `${BATCH} -e aside --record-decisions to/decisions.jsonl`,
  convert: "convert site.swf -o to/site.json",
  report: "report drawn -o to/report.html",
  types: "types to/prony.d.ts",
  examples: "examples --force to",
};

const JOBS_TO_DRAW = `${JOBS_HEADER}\n1,w0,p,0,1,9,1,COMPLETED_SUCCESSFULLY,1,1,2,1,2,2,0,-1,""\n`;

/** The examples, results to draw, and an empty folder `to`. */
export class Desk extends TemporaryFolder {
  constructor() {
    super();
    cpSync(inProject("fixtures/examples"), this.path, { recursive: true });
    this.write("drawn_jobs.csv", JOBS_TO_DRAW);
    this.write("drawn_schedule.csv", "makespan,nb_computing_machines,nb_jobs\n2,1,1\n");
    Deno.mkdirSync(this.file("to"));
  }

  run(command: string) {
    return runProny(command.split(" "), { cwd: this.path });
  }

  async succeed(command: string): Promise<void> {
    const { status, stderr } = await this.run(command);
    assertEquals(status, 0, `${command}: ${stderr}`);
  }

  /** The texts of the files in and below a folder, by name. */
  contents(folder = "to"): Record<string, string> {
    return Object.fromEntries(readTextTree(this.file(folder)));
  }

  empty(): void {
    Deno.removeSync(this.file("to"), { recursive: true });
    Deno.mkdirSync(this.file("to"));
  }
}
