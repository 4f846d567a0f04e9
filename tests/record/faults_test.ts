/** What keeps a program from being recorded, or its recording from being replayed. */

import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { OPEN_MPI, testWithEachMpi, testWithMpi } from "../support/mpi.ts";
import { run } from "../support/process.ts";
import { BINARY, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { placeOfText, PLATFORM, programSource, record } from "./support.ts";

const EDGES = programSource("edges.c");

async function assertRefused(folder: TemporaryFolder, cause: RegExp): Promise<void> {
  for (const command of [["replay", "-p", PLATFORM], ["check"]]) {
    const { status, stdout, stderr } = await runProny([...command, "rec"], { cwd: folder.path });
    assertEquals(status, 2);
    assertMatch(stdout + stderr, cause);
  }
}

testWithEachMpi("calls that are not modelled are counted, and stop a replay", async (mpi) => {
  using folder = new TemporaryFolder();
  await record(mpi, folder, 2, [await mpi.build(folder, EDGES), "unmodelled"]);
  const { unmodelled } = JSON.parse(folder.read("rec/rank-1.txt").trim().split("\n").at(-1)!);
  assertEquals(Object.fromEntries(unmodelled.map(({ name, count }) => [name, count])), {
    MPI_Win_allocate: 1,
    MPI_Win_fence: 2,
    MPI_Put: 1,
    MPI_Win_free: 1,
    MPI_File_open: 1,
    MPI_File_write_at_all: 1,
    MPI_File_close: 1,
    MPI_Intercomm_create: 1,
    "calls on intercommunicators": 2,
    "calls from other threads": 1,
  });
  await assertRefused(folder, /not modelled: .*--assume unmodelled:compute/);
  const assumed = ["replay", "-p", PLATFORM, "--assume", "unmodelled:compute", folder.file("rec")];
  const { status, stdout, stderr } = await runProny(assumed);
  assertEquals([status, stderr], [0, ""]);
  assertStringIncludes(stdout, "are taken as computation");
});

testWithEachMpi(
  "a rank that dies leaves a crash file, and an incomplete recording",
  async (mpi) => {
    using folder = new TemporaryFolder();
    const command = [BINARY, "record", "-o", "rec", "--crash-dir", "crashes"];
    const program = await mpi.build(folder, EDGES, ["-O0"]);
    await mpi.start(2, [...command, program, "death"], { cwd: folder.path }).finished;
    await assertRefused(folder, /incomplete: ranks 0-1 stopped short of MPI_Finalize/);
    const { stdout } = await runProny(["crashes", folder.file("crashes")]);
    assertStringIncludes(stdout, placeOfText(EDGES, "// death"));
  },
  ["addr2line"],
);

testWithEachMpi("a rank without the recorder is missed, even over an older file", async (mpi) => {
  using folder = new TemporaryFolder();
  const words = [await mpi.build(folder, EDGES), "unsafe"];
  const recordHalf = () => record(mpi, folder, 1, [...words, ":", "-n", "1", ...words]);
  await recordHalf();
  await assertRefused(folder, /incomplete: rank 1 wrote nothing/);
  await record(mpi, folder, 2, words);
  await recordHalf();
  await assertRefused(folder, /rank-1\.txt: The recording is incomplete: .* not of the same run/);
});

testWithMpi(OPEN_MPI, "a program that dies before MPI_Init leaves no older recording", async () => {
  using folder = new TemporaryFolder();
  await record(OPEN_MPI, folder, 2, [await OPEN_MPI.build(folder, EDGES), "unsafe"]);
  const inFolder = { cwd: folder.path };
  // A mistyped name starts nothing, and so loses nothing.
  assertEquals((await runProny(["record", "-o", "rec", "./mistyped"], inFolder)).status, 127);
  assertEquals((await runProny(["check", "rec"], inFolder)).status, 0);
  await OPEN_MPI.start(2, [BINARY, "record", "-o", "rec", "false"], inFolder).finished;
  await assertRefused(folder, /incomplete: rank 0 wrote nothing \(every rank must reach MPI_Init/);
});

testWithMpi(OPEN_MPI, "a file that cannot grow never ends the program", async () => {
  using folder = new TemporaryFolder();
  const program = await OPEN_MPI.build(folder, EDGES);
  // Open MPI's own files of shared memory would be over the limit too.
  const env = { OMPI_MCA_btl: "self,tcp", OMPI_MCA_btl_tcp_if_include: "lo" };
  const limited = ["sh", "-c", 'ulimit -f 500; exec "$0" long_run', program];
  const { stdout, stderr } = await record(OPEN_MPI, folder, 2, limited, { env });
  assertEquals(stdout, "done\n");
  assertMatch(stderr, /rank-1\.txt": File too large. The program goes on/);
  await assertRefused(folder, /incomplete: ranks 0-1 stopped short/);
});

testWithBinary("an MPI of an unknown ABI is refused by name", async () => {
  using folder = new TemporaryFolder();
  const source = programSource("unknown_mpi.c"), inFolder = { cwd: folder.path };
  await run(["cc", "-shared", "-fPIC", source, "-o", "libother.so"], inFolder);
  await run(["cc", "-DPROGRAM", source, folder.file("libother.so"), "-o", "app"], inFolder);
  const { status, stderr } = await runProny(["record", "-o", "rec", "./app"], inFolder);
  assertEquals(status, 2);
  assertStringIncludes(stderr, 'Cannot record a program that uses "Other MPI 2.1": its ABI');
}, ["cc"]);

testWithBinary("a misuse is refused before the program starts", async () => {
  using folder = new TemporaryFolder();
  folder.write("mine/trace.txt", "0 compute 1\n");
  const touch = ["--", "touch", "started"];
  const cases: [string[], RegExp][] = [
    [touch, /Missing flag: add --output FOLDER/],
    [["-o", "rec"], /Missing COMMAND/],
    [["-o", "rec", "--clock", "cpus", ...touch], /--clock takes one of wall, cpu, none/],
    [["-o", "mine", ...touch], /"trace.txt" is not of a recording, and would be lost/],
    [["-o", "mine/trace.txt", ...touch], /Cannot record in "mine\/trace.txt": Not a directory/],
    [["-orec", "--", "mpirun", "./app"], /write "mpirun \.\.\. prony record -o rec -- PROGRAM"/],
  ];
  for (const [words, message] of cases) {
    const { status, stderr } = await runProny(["record", ...words], { cwd: folder.path });
    assertEquals(status, 2, stderr);
    assertMatch(stderr, message);
  }
  assert(!folder.list().includes("started"));
});
