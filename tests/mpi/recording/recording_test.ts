/** Recordings that are written by hand, and the sample of format 1. */

import {
  assertAlmostEquals,
  assertEquals,
  assertMatch,
  assertRejects,
  assertThrows,
} from "@std/assert";
import { batch, check, InputError, replay } from "../../../lib/mod.ts";
import { Action, openTrace } from "../../../lib/mpi/mod.ts";
import { RecordingWriter } from "../../../lib/mpi/recording/writer.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";

const SAMPLE = inProject("fixtures/recordings/features-v1");
const FLAT = inProject("fixtures/examples/flat.xml");
const MANIFEST = { format: "prony-recording", version: 1 };

/** Writes `rec`, from each rank's lines. `ends` add to the last line of each. */
function write(folder: TemporaryFolder, texts: string[], ends: object[] = []): string {
  const manifest = { ...MANIFEST, ranks: texts.length };
  folder.write("rec/trace.txt", JSON.stringify(manifest));
  texts.forEach((text, rank) => {
    const head = { ...manifest, rank, clock: "wall" };
    const end = { nanoseconds: 1e9, unmodelled: [], ...ends[rank] };
    folder.write(
      `rec/rank-${rank}.txt`,
      `${JSON.stringify(head)}\n${text}\n${JSON.stringify(end)}\n`,
    );
  });
  return folder.file("rec");
}

Deno.test("the sample of format 1 replays in smpirun's live time, by folder or manifest", async () => {
  // It is `tests/record/programs/features.c`, under Open MPI, with --clock none. The time is
  // from the settings of `features_test.ts`.
  for (const trace of [SAMPLE, `${SAMPLE}/`, `${SAMPLE}/trace.txt`]) {
    const { makespan, recorded } = replay({ platform: FLAT, trace });
    assertAlmostEquals(makespan / 0.0214258, 1, 0.001);
    assertEquals(recorded!.clock, "none");
  }
  const { faultCount, files } = await check({ files: [FLAT, SAMPLE] });
  assertEquals([faultCount, files[1].kind], [0, "recording"]);
});

Deno.test("what the writer makes of a recording's actions replays alike", () => {
  using folder = new TemporaryFolder();
  // This reads every line in TypeScript, where a replay reads most in the core.
  const trace = openTrace(SAMPLE, { warn() {} });
  const writer = new RecordingWriter(trace.rankCount), action = new Action(trace.rankCount);
  for (let rank = 0; rank < trace.rankCount; rank++) {
    while (trace.next(rank, action)) writer.write(rank, action);
  }
  for (const [name, text] of writer.files()) folder.write(name, text);
  const again = replay({ platform: FLAT, trace: folder.path });
  assertEquals(again.ranks, replay({ platform: FLAT, trace: SAMPLE }).ranks);
});

Deno.test("a recorded second takes a second on like hosts, until cores are scaled", () => {
  using folder = new TemporaryFolder();
  // The second number is too long for the core's reader. The hosts do 1e10 flops a second.
  const trace = write(folder, ["1 busy 500000000\n1 busy 1500000000\n0 compute 1e10\n0 sleep 4"]);
  const result = replay({ platform: FLAT, trace });
  assertEquals([result.makespan, result.recorded], [7, { wallTime: 1, clock: "wall" }]);
  assertMatch(result.notes![0], /takes as long as it did.* smpi\/host-speed/);
  const slow = replay({ platform: FLAT, trace, cfg: ["smpi/host-speed:30Gf"] });
  assertEquals([slow.makespan, slow.notes], [3 * 2 + 1 + 4, undefined]);
  assertEquals(replay({ platform: FLAT, trace, cpuScale: 2 }).makespan, 5.5);
  const plain = folder.write("plain", "0 compute 1e10\n");
  assertEquals(replay({ platform: FLAT, trace: plain, cpuScale: 0.25 }).makespan, 4);
});

Deno.test("a job replays a recording", async () => {
  using folder = new TemporaryFolder();
  write(folder, ["1 busy 2000000000\n1 barrier", "1 barrier\n2 busy 3000000000"]);
  const workload = folder.write(
    "jobs.json",
    JSON.stringify({
      nb_res: 2,
      jobs: [{ id: 1, subtime: 0, res: 2, profile: "app" }],
      profiles: { app: { type: "smpi", trace: "rec" } },
    }),
  );
  const platform = inProject("fixtures/examples/batch-cluster.xml");
  const warnings: string[] = [], onWarning = (text: string) => warnings.push(text);
  const result = await batch({ platform, workloads: [workload], scheduler: "fcfs", onWarning });
  assertAlmostEquals(result.makespanSeconds, 5, 0.01);
  assertMatch(warnings.join(), /takes as long as it did/);
});

Deno.test("hosts of several speeds need the speed at which a recording was made", async () => {
  using folder = new TemporaryFolder();
  const trace = write(folder, ["1 busy 2000000000", "1 busy 2000000000"]);
  const platform = folder.write(
    "mixed.xml",
    `<platform version="4.1"><zone id="z" routing="Floyd"><host id="a" speed="4Gf"/>
      <host id="b" speed="1Gf"/><host id="master_host" speed="1f"/><link id="l" bandwidth="1GBps"/>
      <route src="a" dst="b"><link_ctn id="l"/></route>
      <route src="a" dst="master_host"><link_ctn id="l"/></route></zone></platform>`,
  );
  const jobs = [{ id: 1, subtime: 0, res: 2, profile: "app" }];
  const workloads = [{ nb_res: 2, jobs, profiles: { app: { type: "smpi", trace } } }];
  const options = { platform, workloads, scheduler: "fcfs" }, cfg = ["smpi/host-speed:2Gf"];
  assertThrows(() => replay({ platform, trace }), InputError, "the hosts differ in speed");
  await assertRejects(() => batch(options), InputError, "the hosts differ in speed");
  assertEquals(replay({ platform, trace, cfg }).ranks.map(({ finish }) => finish), [1, 4]);
  assertAlmostEquals((await batch({ ...options, sgCfg: cfg })).makespanSeconds, 4, 0.001);
});

Deno.test("ranks agree on a communicator, whatever numbers they give it", () => {
  using folder = new TemporaryFolder();
  // Rank 0 gets the message of the second duplicate first, and only then computes.
  const trace = write(folder, [
    "0 comm 1 0 0 2 1\n0 comm 2 0 0 2 1\n0 use 2\n0 recv 1 0 1\n0 sleep 1\n0 use 1\n0 recv 1 0 1",
    "0 comm 7 0 0 2 1\n0 use 7\n0 send 0 0 1\n0 sleep 2\n0 comm 7 0 0 2 1\n0 use 7\n0 send 0 0 1",
  ]);
  assertAlmostEquals(replay({ platform: FLAT, trace }).makespan, 3, 0.001);
});

Deno.test("calls that are not modelled stop a replay only if they could matter", () => {
  using folder = new TemporaryFolder();
  const run = (nanoseconds: number, communicates: boolean, assume: string[] = []) => {
    const unmodelled = [{ name: "MPI_X", count: 3, nanoseconds, communicates }];
    return replay({ platform: FLAT, trace: write(folder, ["", ""], [{}, { unmodelled }]), assume });
  };
  assertMatch(run(9e6, false).notes![0], /MPI_X \(3 calls, 9.*up to 0\.9% of/);
  assertThrows(() => run(1e7, false), InputError, "up to 1.0% of a rank's time. Give");
  assertThrows(() => run(1, true), InputError, "ranks may wait for each other");
  assertMatch(run(1e9, true, ["unmodelled:compute"]).notes![0], /taken as computation/);
});

Deno.test("a recording that is damaged, cut short or too new is refused by name", () => {
  using folder = new TemporaryFolder();
  const refused = (trace: string, message: string) =>
    assertThrows(() => replay({ platform: FLAT, trace }), InputError, message);
  const faults = {
    "1 send 2 0 8": "rank-0.txt:2: The peer cannot be 2",
    "1 send 1 0": "The line ends before the size",
    "1 send 1 0 8 9": 'The line goes on with "9"',
    "1 busy -4": "The amount cannot be -4",
    "1 waitall": 'There is no call "waitall"',
    "1 wait 4": "Request 4 of rank 0 is not pending",
    "1 use 3": "No earlier line defines communicator 3",
    "0 comm 1 0 1 1 1": "Communicator 1 must list rank 0",
    "0 comm 1 0 0 1 1\n0 use 1\n1 ssend 1 0 8": "Rank 1 is not in the communicator",
    "1 bcast 2 1 8": "The root cannot be 2",
  };
  for (const [text, message] of Object.entries(faults)) {
    refused(write(folder, [text, ""]), message);
  }
  const trace = write(folder, ["", "", "", ""]);
  assertThrows(() => replay({ platform: FLAT, trace, ranks: 5 }), InputError, "has 4 ranks");
  const paje = `${trace}/trace.txt`;
  assertThrows(() => replay({ platform: FLAT, trace, paje }), InputError, "input");
  refused(`${trace}/rank-1.txt`, "name its folder");
  folder.write("rec/rank-3.txt", folder.read("rec/rank-2.txt"));
  refused(trace, "rank-3.txt: The recording is incomplete: this file is not that of rank 3");
  folder.write("rec/rank-3.txt", "");
  folder.write("rec/rank-2.txt", folder.read("rec/rank-2.txt").slice(0, -3));
  refused(trace, "incomplete: rank 3 wrote nothing");
  refused(trace, "and rank 2 stopped short");
  folder.write("rec/trace.txt", JSON.stringify({ ...MANIFEST, version: 2, ranks: 4 }));
  refused(trace, "Cannot read version 2");
  Deno.removeSync(folder.file("rec/trace.txt"));
  refused(trace, "incomplete: rank 0 wrote nothing");
  refused(folder.path, "This folder is no recording");
});
