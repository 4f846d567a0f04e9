import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { replay } from "../../lib/mod.ts";
import { dumpTimeline } from "../mpi/paje_dump.ts";
import { LARGE, SMALL, traceOf, writeInputs } from "../mpi/slow_cluster.ts";
import { testWithPeer } from "../support/peers.ts";
import { run, waitUntil } from "../support/process.ts";
import { fromSource, TemporaryFolder } from "../support/prony.ts";

const COMMAND = ["replay", "-p", "platform.xml", "trace.txt"];
/** Rank 0 ends at 3 + 4, and rank 1 a second later. */
const PAIR = [`compute 3; send 1 0 ${LARGE}`, `recv 0 0 ${LARGE}; compute 1`];

function replayIn(folder: TemporaryFolder, ranks: string[], ...flags: string[]) {
  writeInputs(folder, ranks);
  return fromSource.run([...COMMAND, ...flags], { cwd: folder.path });
}

Deno.test("the summary gives the makespan and where the time went", async () => {
  using folder = new TemporaryFolder();
  const { status, stdout, stderr } = await replayIn(folder, PAIR);
  assertEquals([status, stderr], [0, ""]);
  assertEquals(stdout.split("\n"), [
    "makespan   8.000000000 s",
    "ranks      2 on 2 hosts",
    "computing  2.000000000 s per rank (26.7%)",
    "waiting    5.500000000 s per rank (73.3%)",
    "slowest    rank 1 on n1 finishes at 8.000000000 s (computing 1.000000000 s, waiting 7.000000000 s)",
    "           rank 0 on n0 finishes at 7.000000000 s (computing 3.000000000 s, waiting 4.000000000 s)",
    "dialect    current",
    "",
  ]);
});

Deno.test("--json prints what the library returns, and ranks wrap round the hostfile", async () => {
  using folder = new TemporaryFolder();
  const ranks = ["compute 1", "compute 1", "compute 1"],
    hostfile = folder.write("hosts", "n7\nn2\n");
  const printed = JSON.parse((await replayIn(folder, ranks, "--json", "--hostfile=hosts")).stdout);
  const result = replay({ ...writeInputs(folder, ranks), hostfile });
  assertEquals(printed, result);
  // Ranks 0 and 2 share the one core of n7.
  const placed = result.ranks.map(({ host, finish }) => [host, finish]);
  assertEquals(placed, [["n7", 2], ["n2", 1], ["n7", 2]]);
});

Deno.test("--debug mpi shows each action and each match, and changes no result", async () => {
  using folder = new TemporaryFolder();
  const { stdout, stderr } = await replayIn(folder, PAIR, "--debug", "mpi", "--json");
  assertEquals(JSON.parse(stdout).makespan, 8);
  assertStringIncludes(stderr, "3.000000000 rank 0 enters send at trace.txt:2");
  assertMatch(stderr, /3.000000000 message of 2984 bytes from rank 0 .* matches trace.txt:3/);
});

testWithPeer("pj_dump", "a deadlock exits 3, and leaves a timeline that reads", async () => {
  using folder = new TemporaryFolder();
  const ranks = [`send 1 0 ${SMALL}; send 1 1 ${SMALL}`, `recv 0 0 ${SMALL}; recv 0 2 ${SMALL}`];
  const { status, stdout, stderr } = await replayIn(folder, ranks, "--paje", "new/out.paje");
  assertEquals([status, stdout], [3, ""]);
  assertMatch(stderr, /trace.txt:2: .*with tag 1 is never received/);
  assertMatch(stderr, /rank 1 waits to receive from rank 0 with tag 2.*\n +#0 recv trace.txt:4/);
  assertEquals((await dumpTimeline(folder.file("new/out.paje"))).links, [[0, 1, 0, 2]]);
});

testWithPeer("pj_dump", "a bad line exits 2, and leaves a timeline that reads", async () => {
  using folder = new TemporaryFolder();
  const ranks = [`send 1 0 ${SMALL}; sleep 1; sned 1 0 8`, `recv 0 0 ${SMALL}`];
  const { status, stderr } = await replayIn(folder, ranks, "--paje", "out.paje");
  assertEquals(status, 2);
  assertMatch(stderr, /trace.txt:3: .*sned/);
  assertEquals((await dumpTimeline(folder.file("out.paje"))).links, []);
});

testWithPeer("pj_dump", "INT in mid-run leaves a timeline that reads", async () => {
  using folder = new TemporaryFolder();
  // Rank 1 polls for ten billion rounds, with a link open all the while.
  const ranks = ["send 1 1 8;" + "sleep 1;".repeat(3000) + "sleep 1e8; send 1 0 8", "recv 0 0 -1"];
  writeInputs(folder, ranks);
  const flags = ["--paje=out.paje", "--cfg=smpi/grow-injected-times:no", "--cfg=smpi/iprobe:0.01"];
  await using prony = await fromSource.spawn([...COMMAND, ...flags], { cwd: folder.path });
  await waitUntil(() => folder.list().includes("out.paje") && folder.read("out.paje") !== "");
  prony.kill("SIGINT");
  assertEquals((await prony.finished).status, 130);
  const { links, statesOf } = await dumpTimeline(folder.file("out.paje"));
  assertEquals(links, []);
  assert(statesOf(0).length > 100);
  assertStringIncludes(folder.read("out.paje"), "# Partial");
});

Deno.test("a timeline written to a pipe is the same as in a file", async () => {
  using folder = new TemporaryFolder();
  const ranks = ["send 1 1 8;" + "sleep 1;".repeat(3000) + "send 1 0 8", "recv 0 0 8"];
  await run(["mkfifo", folder.file("pipe")]);
  const reader = run(["cat", folder.file("pipe")], { timeoutSeconds: 30 });
  assertEquals((await replayIn(folder, ranks, "--paje", "pipe")).status, 0);
  await replayIn(folder, ranks, "--paje", "out.paje");
  assertEquals((await reader).stdout, folder.read("out.paje"));
});

Deno.test("--paje never overwrites an input, and bad input spares an old timeline", async () => {
  using folder = new TemporaryFolder();
  const refused = await replayIn(folder, PAIR, "--paje", "./trace.txt");
  assertEquals([refused.status, folder.read("trace.txt")], [2, traceOf(PAIR)]);
  folder.write("old.paje", "precious");
  const failed = await replayIn(folder, PAIR, "--paje", "old.paje", "--hostfile", "absent");
  assertEquals([failed.status, folder.read("old.paje")], [2, "precious"]);
});
