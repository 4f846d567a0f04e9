/** The diagnostics of four ranks under `srun`, set by variables alone. */

import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { waitUntil } from "../support/process.ts";
import { BINARY, inProject, TemporaryFolder } from "../support/prony.ts";
import type { Cluster } from "./cluster.ts";

const RANKS = [0, 1, 2, 3];
const EXAMPLES = inProject("fixtures/examples");
const REPLAY = [BINARY, "replay", "-p", `${EXAMPLES}/fat-tree.xml`, `${EXAMPLES}/halo.trace`];
const HELD = "to debug it, run on";

const count = (text: string, part: string) => text.split(part).length - 1;

async function startHeld(cluster: Cluster, folder: TemporaryFolder) {
  const env = {
    PRONY_BRAKE_FILE_NAME: folder.write("hold", ""),
    PRONY_DEBUG_FILENAME: folder.file("debug/%j-%r.log"),
    PRONY_BACKTRACE_DIR: folder.file("crashes"),
  };
  const srun = ["sh", "-c", 'ulimit -c 0; exec srun -n4 "$@"', "sh", ...REPLAY];
  const running = cluster.spawn(srun, { cwd: folder.path, env });
  await running.waitFor(new RegExp(`(${HELD}.*){4}`, "s"));
  return { running, job: folder.list("debug")[0]!.split("-")[0]! };
}

/** The words before `prony` in that command's line of the manual. */
function documentedPrefix(command: string, job: string): string[] {
  const page = Deno.readTextFileSync(inProject("docs/guides/debugging.md"));
  const prefix = new RegExp(`^(srun --jobid .*) prony ${command}\\b`, "m").exec(page)![1]!;
  return prefix.replace(" --pty", "").replace("JOB", job).replace("NODE", "localhost").split(" ");
}

export async function heldSampledAndReleased(cluster: Cluster): Promise<void> {
  using folder = new TemporaryFolder();
  const started = await startHeld(cluster, folder), { job } = started;
  await using running = started.running;
  assertEquals(folder.list("debug"), RANKS.map((rank) => `${job}-${rank}.log`));

  await cluster.lines("scancel", "-s", "USR1", job);
  await waitUntil(() => count(running.stderr, "stack on SIGUSR1") === 4);

  const reach = (command: string, ...words: string[]) => [
    ...documentedPrefix(command, job),
    BINARY,
    command,
    ...words,
  ];
  const table = await cluster.lines(...reach("ps"));
  const held = table.filter((line) => line.includes("braked"));
  assertEquals(held.length, 4, table.join("\n"));
  const pid = /\d+/.exec(held[0]!)![0];
  assertMatch((await cluster.lines(...reach("stack", pid))).join("\n"), /#0 .*state: braked/s);
  const attached = await cluster.run(reach("attach", pid), { stdin: "print 6 * 7\nquit\n" });
  assertEquals(attached.status, 0, attached.stdout + attached.stderr);
  assertMatch(attached.stdout, /At the brake.*\b42\b/s);

  assertEquals(running.stdout, "");
  Deno.removeSync(folder.file("hold"));
  const { status, stderr } = await running.finished;
  assertEquals(status, 0, stderr);
  assertEquals(count(stderr, " continuing."), 4);
  for (const rank of RANKS) {
    const log = folder.read(`debug/${job}-${rank}.log`);
    assert(log.trimEnd().split("\n").every((line) => line.startsWith(`localhost.${rank} `)), log);
    assertMatch(log, /run: end after .* status 0/);
  }
}

export async function crashedTogether(cluster: Cluster): Promise<void> {
  using folder = new TemporaryFolder();
  const started = await startHeld(cluster, folder), { job } = started;
  await using running = started.running;
  // Slurm 22.05 knows SEGV only by its number.
  await cluster.lines("scancel", "-s", "11", job);
  assertEquals((await running.finished).status, 128 + 11);
  const files = folder.list("crashes");
  assertEquals(files.filter((name) => /^prony-\d+,localhost\.btr$/.test(name)).length, 4);
  const reports = files.map((name) => folder.read(`crashes/${name}`));
  assertEquals(reports.map((report) => Number(/^rank: (\d)$/m.exec(report)![1])).sort(), RANKS);
  for (const report of reports) assertStringIncludes(report, `\njob: ${job}\n`);
}
