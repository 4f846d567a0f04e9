/** What `prony record` writes of a program, in each language, under each MPI. */

import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { replay } from "../../lib/mod.ts";
import { MPICH, OPEN_MPI, testWithEachMpi, testWithMpi } from "../support/mpi.ts";
import { missingPeers, missingPythonModule, PYTHON, testUnless } from "../support/peers.ts";
import { MISSING_FOR_BINARY, runProny, TemporaryFolder } from "../support/prony.ts";
import { callsOf, placeOfText, placesOf, PLATFORM, programSource, record } from "./support.ts";

const EDGES = programSource("edges.c");
const UNTIMED = ["--clock", "none"];

const replayed = (folder: TemporaryFolder) =>
  replay({ platform: PLATFORM, trace: folder.file("rec") });

testWithEachMpi("the calls that SimGrid lacks are kept, however long the run", async (mpi) => {
  using folder = new TemporaryFolder();
  const program = await mpi.build(folder, EDGES);
  await record(mpi, folder, 2, [...UNTIMED, program, "rare_calls"]);
  assertEquals(callsOf(folder, 0), [
    "comm 1 0 0 1 1",
    ...["ibarrier 1", "wait 1"],
    ...["comm 2 0 0 2 1", "idup 1", "wait 1"],
    ...["use 2", "isend 1 5 11 1", "free 1", "probe 1 5", "irecv 1 5 11 1", "wait 1"],
    ...["comm 2 0 0 2 1", "use 2", "dup"],
    ...["comm 3 0 0 2 1", "use 0", "create 3", "use 3", "neighbors 1 1 1 12"],
    ...["comm 4 0 0 2 1", "use 0", "create 4", "use 4", "ineighbors 1 0 1 7", "wait 1"],
    ...["use 0", "finalize"],
  ]);
  replayed(folder);

  await record(mpi, folder, 2, [...UNTIMED, program, "long_run"]);
  const calls = callsOf(folder, 1);
  assertEquals(calls.splice(2, 30000), Array(30000).fill("sendrecv 1 0 1 1 0 1"));
  assertEquals(calls, ["comm 1 0 1 1 1", "irecv 0 1 1 1", "send 0 1 1", "wait 1", "finalize"]);
  replayed(folder);
});

testWithMpi(MPICH, "ranks with different datatypes agree on a broadcast's segments", async () => {
  using folder = new TemporaryFolder();
  await record(MPICH, folder, 2, [...UNTIMED, await MPICH.build(folder, EDGES), "mixed_types"]);
  for (const rank of [0, 1]) assertEquals(callsOf(folder, rank)[1], "bcast 0 800000 1");
  replay({ platform: PLATFORM, trace: folder.file("rec"), cfg: ["smpi/bcast:ompi_pipeline"] });
});

testWithEachMpi("each of Fortran's bindings gives its calls and their lines", async (mpi) => {
  const source = programSource("bindings.f90"), at = (text: string) => placeOfText(source, text);
  for (const binding of [77, 90, 2008]) {
    using folder = new TemporaryFolder();
    const program = await mpi.build(folder, source, ["-cpp", `-DBINDING=${binding}`, "-O0"]);
    await record(mpi, folder, 2, [...UNTIMED, program]);
    const turn = (receive: number, send: number) => [
      ...["use 2", `irecv 1 3 80 ${receive}`, `isend 1 3 80 ${send}`],
      ...[`wait ${receive}`, `wait ${send}`, "use 0", "allreduce 0 4 8", "allreduce 0 5 8"],
    ];
    assertEquals(callsOf(folder, 0), [
      ...["comm 1 0 0 1 1", "comm 2 0 1 2 -1", "split 1 1"],
      ...[...turn(1, 2), ...turn(2, 1), "finalize"],
    ]);
    const places = [
      ...[`irecv ${at("MPI_Irecv")}`, `isend ${at("MPI_Isend")}`],
      ...[`wait ${at("MPI_Waitall")}`, `wait ${at("MPI_Waitall")}`],
      ...[`allreduce ${at("sent, 4")}`, `allreduce ${at("sent, 5")}`],
    ];
    assertEquals(placesOf(folder).slice(1, -1), [...places, ...places]);
  }
}, ["gfortran", "addr2line"]);

testUnless(
  MISSING_FOR_BINARY ?? missingPeers(OPEN_MPI.launcher) ?? missingPythonModule("mpi4py"),
  "an mpi4py script, which loads MPI privately, is recorded",
  async () => {
    using folder = new TemporaryFolder();
    await record(OPEN_MPI, folder, 2, [...UNTIMED, PYTHON, programSource("script.py")]);
    // The list is pickled in 216 bytes.
    assertEquals(callsOf(folder, 1).slice(1), [
      ...["probe 0 7", "irecv 0 7 216 1", "wait 1"],
      ...["bcast 1 1000 1", "ibarrier 1", "wait 1", "finalize"],
    ]);
    replayed(folder);
  },
);

testWithMpi(OPEN_MPI, "the wall clock counts a sleep, and the CPU's does not", async () => {
  using folder = new TemporaryFolder();
  const program = await OPEN_MPI.build(folder, EDGES);
  const timed = async (words: string[]) => {
    const { stderr } = await record(OPEN_MPI, folder, 2, [...words, program, "timed"]);
    const { ranks: [{ computing }], recorded } = replayed(folder);
    assert(recorded!.wallTime >= 0.25);
    return { stderr, computing, clock: recorded!.clock };
  };
  const wall = await timed(["--clock=wall"]);
  assert(wall.clock === "wall" && wall.computing >= 0.249, `${wall.computing}`);
  // Thousands of failed tests have left no line.
  const polling = callsOf(folder, 1).filter((call) => !call.startsWith("busy"));
  assertEquals(polling.slice(1), ["irecv 0 0 1 1", "wait 1", "finalize"]);
  const { stdout } = await runProny(["replay", "-p", PLATFORM, "--explain", folder.file("rec")]);
  assertMatch(stdout, /^recorded +\d\.\d{9} s of wall time, with computation timed by the wall/m);
  assertMatch(stdout, new RegExp(`compute +${placeOfText(EDGES, "// timed")} `));

  const core = /Cpus_allowed_list:\s*(\d+)/.exec(Deno.readTextFileSync("/proc/self/status"))![1];
  const shared = await timed(["taskset", "-c", core]);
  assertStringIncludes(shared.stderr, "with --clock cpu, since ranks share cores");
  assert(shared.computing >= 0.049 && shared.computing < 0.2, `${shared.computing}`);
}, ["addr2line", "taskset"]);

testWithMpi(OPEN_MPI, "work between polls that find nothing is computation", async () => {
  using folder = new TemporaryFolder();
  const program = await OPEN_MPI.build(folder, EDGES);
  await record(OPEN_MPI, folder, 2, ["--clock=cpu", program, "polled_work"]);
  const [alone, polled] = callsOf(folder, 0).filter((call) => call.startsWith("busy")).slice(-2)
    .map((call) => Number(call.split(" ")[1]));
  assert(polled > alone / 3, `${polled} ns against ${alone} ns`);
});

testWithMpi(OPEN_MPI, "a deadlock names the program's line, while that build lasts", async () => {
  using folder = new TemporaryFolder();
  const program = await OPEN_MPI.build(folder, EDGES);
  await record(OPEN_MPI, folder, 2, [...UNTIMED, program, "unsafe"]);
  const unbuffered = ["--cfg", "smpi/send-is-detached-thresh:0"];
  const report = () => runProny(["replay", "-p", PLATFORM, ...unbuffered, folder.file("rec")]);
  const { status, stderr } = await report();
  assertEquals(status, 3);
  assertStringIncludes(stderr, placeOfText(EDGES, "// unsafe"));
  Deno.utimeSync(program, 0, 0);
  assertMatch((await report()).stderr, /the file has changed or gone[^]*rank-0\.txt:4/);
}, ["addr2line"]);
