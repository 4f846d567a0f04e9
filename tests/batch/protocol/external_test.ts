import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { PYTHON } from "../../support/peers.ts";
import { Running, waitUntil } from "../../support/process.ts";
import { assertEnds, FCFS_COMMAND, PEER, spawnBatch, testWithZmq } from "./support.ts";

const ANY_PORT = "tcp://127.0.0.1:*";

async function startPeer(...words: string[]) {
  const peer = new Running([PYTHON, PEER, ...words]);
  await peer.waitFor("\n");
  return Object.assign(peer, { endpoint: peer.stdout.trim() });
}

const peerCommand = (quirk: string) => `${PYTHON} "${PEER}" {endpoint} ${quirk}`;

function isAlive(pid: string): boolean {
  try {
    return !/\) Z /.test(Deno.readTextFileSync(`/proc/${pid}/stat`));
  } catch {
    return false;
  }
}

testWithZmq("REP over tcp and ipc, ROUTER, and heartbeats all give a whole run", async (folder) => {
  const peers = [[ANY_PORT], [`ipc://${folder.file("é s")}`], [ANY_PORT, "router"], [
    ANY_PORT,
    "heartbeats",
  ]];
  await Promise.all(peers.map(async (words, index) => {
    await using peer = await startPeer(...words);
    await assertEnds(spawnBatch(folder, ["-s", peer.endpoint, "-e", `${index}`]), 0);
    assertEquals(folder.read(`${index}_jobs.csv`).match(/REJECTED/g).length, 3);
    assertEquals((await peer.finished).status, 0);
  }));
});

testWithZmq(
  "a run says what it waits for, and goes on once the scheduler is up",
  async (folder) => {
    const endpoint = `ipc://${folder.file("late")}`;
    await using run = spawnBatch(folder, ["-s", endpoint]);
    await run.waitFor(`Waiting for a scheduler at ${endpoint}`);
    await using _peer = await startPeer(endpoint);
    await assertEnds(run, 0);
  },
);

testWithZmq("six megabytes go to the scheduler and come back", async (folder) => {
  const note = "é-".repeat(2e6);
  const jobs = [{ id: 1, subtime: 0, res: 1, profile: "d", note }];
  const profiles = { d: { type: "delay", delay: 1 } };
  const workload = folder.write("big.json", JSON.stringify({ nb_res: 1, jobs, profiles }));
  await using peer = await startPeer(ANY_PORT);
  await assertEnds(spawnBatch(folder, ["-w", workload, "-s", peer.endpoint]), 0);
  assert(folder.read("out_jobs.csv").includes(`"${note}"`));
});

testWithZmq("a scheduler that dies, errs or is none ends the run with status 1", async (folder) => {
  const late = '{"now":0,"events":[{"timestamp":1,"type":"REJECT_JOB","data":{"job_id":"w0!1"}}]}';
  const cases = [
    [["dies"], "closed the connection at date 0", "JOB_SUBMITTED"],
    [["says", "\x1b[2Joops"], "it is not JSON", "reply: \\u001b[2Joops"],
    [["says", "x".repeat(9000)], "[8500 more characters]"],
    [["says", late], "timestamp 1 is later", late],
    [["two-frames"], "several frames"],
    [["publisher"], "REP or ROUTER"],
    [["password"], "security"],
  ];
  for (const [words, ...texts] of cases) {
    await using peer = await startPeer(ANY_PORT, ...words);
    const { stderr } = await assertEnds(spawnBatch(folder, ["-s", peer.endpoint]), 1, ...texts);
    assert(!stderr.includes("\x1b") && stderr.length < 2500, stderr);
  }
});

testWithZmq("a server that speaks something else is shown", async (folder) => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const run = spawnBatch(folder, ["-s", `tcp://localhost:${listener.addr.port}`]);
  using connection = await listener.accept();
  await connection.write(new TextEncoder().encode("220 hello\r\n"));
  await assertEnds(run, 1, "does not speak ZeroMQ, and sent: 220 hello\\u000d\\u000a");
});

testWithZmq("eight runs at once start their own schedulers and leave nothing", async (folder) => {
  const command = `echo {endpoint}; ${FCFS_COMMAND}`;
  const runs = Array.from(
    { length: 8 },
    (_, index) => spawnBatch(folder, ["--scheduler-cmd", command, "-q", "-e", `${index}`]),
  );
  const outcomes = await Promise.all(runs.map((run) => assertEnds(run, 0)));
  const sockets = new Set(outcomes.map(({ stdout }) => /^ipc:\/\/(.*)\/socket$/m.exec(stdout)[1]));
  assertEquals(sockets.size, 8);
  for (const [index, path] of [...sockets].entries()) {
    assertEquals(await Deno.stat(path).catch(() => "gone"), "gone");
    // Job 2 waits for job 1 to end at 10, and takes 2.25 s.
    assertMatch(folder.read(`${index}_jobs.csv`), /^2,.*,10\.000000,2\.250000,12\.250000,/m);
  }
});

testWithZmq(
  "a command starts clean, with a private folder, and its exit is seen",
  async (folder) => {
    const command = "e={endpoint}; e=${e#ipc://}; stat -c mode=%a ${e%/*}; env; " +
      "exec grep SigBlk /proc/self/status";
    const run = spawnBatch(folder, ["--scheduler-cmd", command], { KEPT: "yes" });
    const { stdout } = await assertEnds(run, 1, "exited with status 0 before it answered");
    assertMatch(stdout, /^mode=700$.*^KEPT=yes$.*^SigBlk:\s+0+$/ms);
    assertEquals(stdout.match(/^(DENO_|PRONY_INTERNAL_).*/gm), null);
    const absent = spawnBatch(folder, ["--scheduler-cmd", "./absent {endpoint}"]);
    await assertEnds(absent, 1, "exited with status 127", "command: ./absent ipc://");
  },
);

testWithZmq("a death is noticed although a child keeps the socket open", async (folder) => {
  const run = spawnBatch(folder, ["--scheduler-cmd", peerCommand("dies-leaving-child")]);
  await assertEnds(run, 1, "exited with status 7 at date 0");
});

for (const [signal, status] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGKILL", 137]]) {
  testWithZmq(
    `${signal} during a long wait ends the scheduler and its children`,
    async (folder) => {
      const command = `(trap '' TERM; exec sleep 100) & echo child $!; ${peerCommand("thinks")}`;
      await using run = spawnBatch(folder, ["--scheduler-cmd", command]);
      await run.waitFor(/thinking \d+\n/);
      run.kill("SIGUSR1");
      await run.waitFor(" state: ");
      run.kill(signal);
      const { stdout, stderr } = await assertEnds(run, status);
      if (signal !== "SIGKILL") assertStringIncludes(stderr, `stopped by ${signal}`);
      const pids = stdout.match(/(?<=child |thinking )\d+/g);
      assertEquals(pids.length, 2);
      await waitUntil(() => !pids.some(isAlive), 10);
    },
  );
}
