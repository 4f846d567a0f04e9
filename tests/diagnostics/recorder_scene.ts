/** A batch run of three jobs, whose scheduler does something dreadful when the third comes. */

import { Running } from "../support/process.ts";
import { BINARY, runProny, TemporaryFolder } from "../support/prony.ts";
import type { Start } from "./scene.ts";

export const SPIN = "for (;;);";

/** With no control latency, each job starts as it is submitted, and ends 10 s later. */
export const EVENTS_BEFORE_MISHAP = [
  "at 0 s: job w0!1 is submitted (hosts: 3)",
  "at 0 s: job w0!1 starts on 0-2",
  "at 10 s: job w0!1 ends successfully",
  "at 20.25 s: job w0!é is submitted (hosts: 1)",
  "at 20.25 s: job w0!é starts on 0",
  "at 25 s: job w0!a-name-that-is-much-too-lon... is submitted (hosts: 1)",
];

export class RecorderScene extends TemporaryFolder {
  /** Its runs are kept apart from those of other tests. */
  readonly env = { PRONY_RUN_DIR: this.file("node") };
  readonly runFolder = `node/prony-runs-${Deno.uid()}`;

  constructor(mishap = "") {
    super();
    const jobs = [[1, 0, 3], ["é", 20.25, 1], ["a-name-that-is-much-too-long-to-keep", 25, 1]]
      .map(([id, subtime, res]) => ({ id, subtime, res, profile: "p" }));
    const profiles = { p: { type: "delay", delay: 10 } };
    this.write("it's w.json", JSON.stringify({ nb_res: 4, jobs, profiles }));
    this.write(
      "mine.ts",
      `function dreadful() { console.error("now dreadful"); ${mishap} }
       export default (cluster) => ({
         onSubmitted(job) {
           if (cluster.now === 25) dreadful();
           cluster.start(job);
         },
       });`,
    );
  }

  start({ flags = [], env, before = "" }: Start = {}): Running {
    const words = ["batch", "--hosts", "4", "-w", "it's w.json", "--scheduler", "mine.ts"];
    return this.shell(`${before}\nexec "$0" "$@"`, [BINARY, ...words, ...flags], env);
  }

  shell(script: string, words: readonly string[] = [], env: Start["env"] = {}): Running {
    return new Running(["sh", "-c", `ulimit -c 0\n${script}`, ...words], {
      cwd: this.path,
      env: { ...this.env, ...env },
    });
  }

  /** A run whose scheduler has begun its mishap. */
  async stuck(start?: Start): Promise<Running> {
    const run = this.start(start);
    await run.waitFor("now dreadful");
    return run;
  }

  prony(...words: string[]) {
    return runProny(words, { cwd: "/", env: this.env });
  }

  report(pid: number): string {
    return this.read(`prony-${pid},${Deno.hostname()}.btr`);
  }
}

/** The events that are about jobs, without their numbers. */
export function jobEvents(text: string): string[] {
  return Array.from(text.matchAll(/event \d+ (at \S+ s: job .*)/g), ([, words]) => words!);
}
