import { assertEquals } from "@std/assert";
import { missingPythonModule, PYTHON, type TestBody, testUnless } from "../../support/peers.ts";
import type { Outcome } from "../../support/process.ts";
import { inProject, MISSING_FOR_BINARY, spawnProny, TemporaryFolder } from "../../support/prony.ts";

const MISSING = MISSING_FOR_BINARY ?? missingPythonModule("zmq");

export const PEER = inProject("tests/batch/protocol/peer.py");
export const THREE_JOBS = inProject("fixtures/recordings/three-jobs.json");
export const FCFS_COMMAND = `${PYTHON} "${inProject("fixtures/examples/zmq-fcfs.py")}" {endpoint}`;

/** A test that has a folder, and Debian's Python for its python3-zmq. */
export function testWithZmq(name: string, body: (folder: TemporaryFolder) => ReturnType<TestBody>) {
  testUnless(MISSING, name, async () => {
    using folder = new TemporaryFolder();
    await body(folder);
  });
}

/** Starts a run on four hosts in `folder`, of the three jobs unless `args` name a workload. */
export function spawnBatch(folder: TemporaryFolder, args: string[], env?: Record<string, string>) {
  const workload = args.includes("-w") ? [] : ["-w", THREE_JOBS];
  const options = { cwd: folder.path, env, timeoutSeconds: 60 };
  return spawnProny(["batch", "--hosts", "4", ...workload, ...args], options);
}

export async function assertEnds(
  run: { finished: Promise<Outcome> },
  status: number,
  ...texts: string[]
): Promise<Outcome> {
  const outcome = await run.finished;
  const absent = texts.filter((text) => !outcome.stderr.includes(text));
  assertEquals([outcome.status, absent], [status, []], outcome.stderr);
  return outcome;
}
