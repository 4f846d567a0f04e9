/** Runs `prony batch` on small inputs in a folder of its own. */

import { assertEquals } from "@std/assert";
import { runProny, TemporaryFolder } from "../support/prony.ts";

/** Two hosts of 1 flop/s, that draw 100 W at rest and 200 W when busy. */
export const PLATFORM = `<platform version="4.1"><zone id="site" routing="Full">
  <host id="a" speed="1f"><prop id="wattage_per_state" value="100:100:200"/></host>
  <host id="b" speed="1f"><prop id="wattage_per_state" value="100:100:200"/></host>
  <host id="master_host" speed="1f"/>
  <link id="wire" bandwidth="1000GBps" latency="0s"/>
  <route src="a" dst="master_host"><link_ctn id="wire"/></route>
  <route src="b" dst="master_host"><link_ctn id="wire"/></route>
  <route src="a" dst="b"><link_ctn id="wire"/></route>
</zone></platform>`;

const PROFILES = {
  wait: { type: "delay", delay: 20 },
  work: { type: "parallel_homogeneous", cpu: 10, com: 0 },
};

export const INPUTS = ["-p", "p.xml", "-w", "w.json"];
export const FCFS = [...INPUTS, "--scheduler", "fcfs"];

export class BatchFolder extends TemporaryFolder {
  /** By default a job is numbered from 1, comes at date 0, and waits 20 s on one host. */
  constructor(jobs: readonly object[] = [{}]) {
    super();
    const complete = (job: object, at: number) => (
      { id: at + 1, subtime: 0, res: 1, profile: "wait", ...job }
    );
    this.write("p.xml", PLATFORM);
    this.write(
      "w.json",
      JSON.stringify({ nb_res: 1, jobs: jobs.map(complete), profiles: PROFILES }),
    );
  }

  run(...args: string[]) {
    return runProny(["batch", ...args], { cwd: this.path });
  }

  /** What a run prints. It must succeed without a warning. */
  async succeed(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.run(...args);
    assertEquals([status, stderr], [0, ""]);
    return stdout;
  }

  /** The lines of a file, without its header. */
  rows(name: string): string[] {
    return this.read(name).split("\n").slice(1, -1);
  }

  /** The one row of `out_schedule.csv`, by column. */
  totals(): Record<string, number> {
    const [columns, cells] = this.read("out_schedule.csv").split("\n").map((row) => row.split(","));
    return Object.fromEntries(columns!.map((column, at) => [column, Number(cells![at])]));
  }
}
