/** A folder with a small replay and a small batch run, and a debugger that is fed line by line. */

import { assert } from "@std/assert";
import { type Outcome, Running, type RunOptions, waitUntil } from "../../support/process.ts";
import { BINARY, runProny, spawnProny, TemporaryFolder } from "../../support/prony.ts";

/** Its types take lines that the JavaScript lacks, so only a source map finds line 18. */
const SCHEDULER = `import type { Cluster, Job, Scheduler } from "prony";

interface Entry {
  readonly job: Job;
  readonly note: string;
}

function fits(entry: Entry, cluster: Cluster): boolean {
  const freeCount: number = cluster.freeHosts.size;
  return entry.job.hostCount <= freeCount;
}

export default function (cluster: Cluster): Scheduler {
  const queue: Entry[] = [];
  function decide(): void {
    while (queue[0] && fits(queue[0], cluster)) {
      const { job } = queue.shift()!;
      cluster.start(job);
    }
    while (cluster.options.spin && !globalThis.isFreed) Math.random();
  }
  return { onSubmitted: (job) => void queue.push({ job, note: "é" }), decide };
}
`;
export const START_LINE = 18;

/** On 2 hosts, a runs from 0 to 100, b from 100 to 200 and c from 200 to 300. */
const WORKLOAD = {
  nb_res: 2,
  jobs: [["a", 0], ["b", 10], ["c", 20]].map(([id, subtime]) => (
    { id, subtime, res: 2, profile: "p" }
  )),
  profiles: { p: { type: "delay", delay: 100 } },
};

export const BATCH = ["batch", "-w", "jobs.json", "--hosts", "2", "--scheduler", "mine.ts"];
export const REPLAY = ["replay", "-p", "star.xml", "--json", "gather.trace"];

export class Stage extends TemporaryFolder {
  constructor() {
    super();
    this.write("mine.ts", SCHEDULER);
    this.write("jobs.json", JSON.stringify(WORKLOAD));
    this.write(
      "star.xml",
      `<platform version="4.1"><config><prop id="network/model" value="CM02"/>
         <prop id="network/crosstraffic" value="0"/><prop id="network/bandwidth-factor" value="1"/>
         <prop id="network/latency-factor" value="1"/></config>
         <cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" bw="100MBps" lat="1us"/>
       </platform>`,
    );
    // Ranks 1 and 2 share the link into rank 0 for 2 s, while rank 3 computes for 1 s.
    const actions = [
      ["irecv 1 0 100000000 6", "irecv 2 0 100000000 6", "waitall"],
      ["send 0 0 100000000 6"],
      ["send 0 0 100000000 6"],
      ["compute 1e9"],
    ];
    const lines = actions.flatMap((own, rank) => ["init", ...own].map((each) => `${rank} ${each}`));
    this.write("gather.trace", lines.join("\n"));
  }

  /** What killed runs leave then goes with the folder. */
  options(env?: Record<string, string>): RunOptions {
    return { cwd: this.path, env: { PRONY_RUN_DIR: this.path, ...env } };
  }

  addressFiles({ pid }: Running): string[] {
    const folder = `prony-runs-${Deno.uid()}`;
    return this.list(folder).filter((name) => RegExp(`^prony-${pid}-\\d+\\.address$`).test(name))
      .map((name) => this.file(folder, name));
  }

  addressOf(run: Running): URL {
    return new URL(Deno.readTextFileSync(this.addressFiles(run)[0]));
  }

  start(words: readonly string[], env?: Record<string, string>): Running {
    return spawnProny(words, this.options(env));
  }

  async braked(words: readonly string[], env?: Record<string, string>): Promise<Running> {
    const run = this.start(words, env);
    await run.waitFor("remove the file");
    return run;
  }

  attach({ pid }: Running, ...commands: string[]): Promise<Outcome> {
    return runProny(["attach", `${pid}`], { ...this.options(), stdin: commands.join("\n") });
  }

  /** A debugger that stays until it is told `quit`. */
  async converse({ pid }: Running): Promise<Conversation> {
    const pipe = this.file(`commands-${this.list().length}`);
    const script = 'mkfifo "$1" && exec 0<> "$1" && exec "$0" attach "$2"';
    const running = new Running(["sh", "-c", script, BINARY, pipe, `${pid}`], this.options());
    await running.waitFor(/^(At the brake|Stopped|In) /m);
    return Object.assign(running, {
      async tell(command: string, answer: RegExp): Promise<void> {
        const known = running.stdout.length;
        await Deno.writeTextFile(pipe, `${command}\n`, { append: true });
        await waitUntil(() => answer.test(running.stdout.slice(known)));
      },
    });
  }

  brakeFiles(): string[] {
    return this.list().filter((name) => name.endsWith(".brake"));
  }
}

interface Conversation extends Running {
  tell(command: string, answer: RegExp): Promise<void>;
}

/** The lines are in the text, in this order. */
export function assertLines(text: string, ...expected: (string | RegExp)[]): void {
  let lines = text.split("\n");
  for (const wanted of expected) {
    const index = lines.findIndex((line) =>
      typeof wanted === "string" ? line.trim() === wanted : wanted.test(line)
    );
    assert(index >= 0, `No line ${wanted} in its place in:\n${text}`);
    lines = lines.slice(index + 1);
  }
}
