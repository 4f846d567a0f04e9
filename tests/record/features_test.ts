/** What is recorded of a real run replays in the time that SimGrid gives the live program. */

import { assert, assertEquals } from "@std/assert";
import { replay } from "../../lib/mod.ts";
import { testWithEachMpi } from "../support/mpi.ts";
import { run } from "../support/process.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { PLATFORM, programSource, record } from "./support.ts";

const SOURCE = programSource("features.c");
const HOSTS = "node-0\nnode-1\nnode-2\nnode-3\n";
/** A recording has no polls, so SimGrid's must stay short. Its lazy mode ends flows early. */
const LIVE_SETTINGS = [
  "smpi/simulate-computation:no",
  "smpi/wtime:0",
  "network/optim:Full",
  "smpi/test:1e-7",
  "smpi/iprobe:1e-7",
  "smpi/grow-injected-times:no",
];

/** How long each feature takes rank 0 in SimGrid. */
async function liveTimes(folder: TemporaryFolder): Promise<[string, number][]> {
  const inFolder = { cwd: folder.path };
  assertEquals((await run(["smpicc", SOURCE, "-o", "live"], inFolder)).status, 0);
  const { stdout } = await run([
    ...["smpirun", "-platform", PLATFORM, "-hostfile", "hosts", "-np", "4"],
    ...LIVE_SETTINGS.map((setting) => `--cfg=${setting}`),
    "./live",
  ], inFolder);
  const ends = stdout.trim().split("\n").map((line) => line.split(" "));
  return ends.map(([name, end], index) => [name, Number(end) - Number(ends[index - 1]?.[1] ?? 0)]);
}

/** The same in a replay, from the dates at which rank 0 leaves the barrier of `main`. */
function replayedTimes(folder: TemporaryFolder): number[] {
  // Each rank's file is cut after that barrier, for one feature more each time.
  const files = [0, 1, 2, 3].map((rank) => folder.read(`rec/rank-${rank}.txt`).trim().split("\n"));
  const cuts = files.map((lines) =>
    lines.flatMap((line, index) =>
      line === lines.findLast((it) => / barrier$/.test(it)) ? index : []
    )
  );
  const ends = [];
  for (const feature of cuts[0].keys()) {
    files.forEach((lines, rank) => {
      const kept = [...lines.slice(0, cuts[rank][feature] + 1), lines.at(-1)];
      folder.write(`rec/rank-${rank}.txt`, kept.join("\n"));
    });
    const paths = { trace: folder.file("rec"), hostfile: folder.file("hosts") };
    ends.push(replay({ platform: PLATFORM, ...paths }).ranks[0].finish);
  }
  return ends.map((end, index) => end - (ends[index - 1] ?? 0));
}

testWithEachMpi("each feature replays within 1 % of smpirun's live time", async (mpi) => {
  using folder = new TemporaryFolder();
  folder.write("hosts", HOSTS);
  await record(mpi, folder, 4, ["--clock", "none", await mpi.build(folder, SOURCE)]);
  const live = await liveTimes(folder), replayed = replayedTimes(folder);
  assertEquals([live.length, replayed.length], [13, 13]);
  live.forEach(([name, seconds], index) =>
    assert(Math.abs(replayed[index] / seconds - 1) < 0.01, `${name}: ${replayed[index]} ${seconds}`)
  );
}, ["smpicc", "smpirun"]);
