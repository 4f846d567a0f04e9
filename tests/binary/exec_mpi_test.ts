import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import {
  type JobOptions,
  type Mpi,
  OPEN_MPI,
  testWithEachMpi,
  testWithMpi,
} from "../support/mpi.ts";
import { PYTHON } from "../support/peers.ts";
import { BINARY, inProject, runProny, TemporaryFolder } from "../support/prony.ts";

const C = inProject("tests/binary/dying/rank.c");
const FORTRAN = inProject("tests/binary/dying/rank.f90");

const CAUSES = {
  stack: /^cause: SIGSEGV .*, probably a stack overflow$/m,
  thread: /^cause: SIGSEGV .*, probably a stack overflow$/m,
  abort: /^cause: MPI_Abort with error code 3$/m,
  error: /^cause: a fatal MPI error$/m,
};
type Way = keyof typeof CAUSES;
const WAYS = Object.keys(CAUSES) as Way[];

/** The `FILE:LINE` whose comment names that way to die. */
function guiltyPlace(source: string, way: string): string {
  const comment = new RegExp(` (/\\*|//|!) (\\w+, )?${way}\\b`);
  const lines = Deno.readTextFileSync(source).split("\n");
  return `${source}:${lines.findIndex((line) => comment.test(line)) + 1}`;
}

/** Runs the ranks in a folder of their own, and gives what they leave there. */
async function runJob(mpi: Mpi, words: string[], options: JobOptions = {}, rankCount = 2) {
  using folder = new TemporaryFolder();
  const job = mpi.start(rankCount, [BINARY, "exec", ...words], { cwd: folder.path, ...options });
  const outcome = await job.finished;
  const files = Object.fromEntries(folder.list().map((name) => [name, folder.read(name)]));
  return { ...outcome, files, reports: Object.values(files) };
}

async function groupsOf(files: Record<string, string>) {
  using folder = new TemporaryFolder();
  for (const [name, text] of Object.entries(files)) folder.write(name, text);
  return JSON.parse((await runProny(["crashes", "--json", folder.path])).stdout).groups;
}

async function assertDeathsReported(mpi: Mpi, source: string, flags: string[], ways: Way[]) {
  using folder = new TemporaryFolder();
  const program = await mpi.build(folder, source, ["-O0", ...flags]);
  for (const way of ways) {
    const { status, stderr, stdout, files, reports } = await runJob(mpi, [program, way]);
    assertEquals(reports.length, 1, `${way}: ${stderr}`);
    assertMatch(reports[0], CAUSES[way]);
    // The log tells of the same death again. gfortran does so for each thread, and names no rank.
    const groups = await groupsOf({ ...files, "job.log": way === "thread" ? "" : stderr + stdout });
    assertEquals(
      [groups.length, groups[0].count, groups[0].ranks],
      [1, 1, [1]],
      `${way}: ${JSON.stringify(groups)}`,
    );
    assertStringIncludes(
      `${groups[0].frames.slice(0, 2).join("\n")}\n`,
      `${guiltyPlace(source, way)}\n`,
    );
    if (way === "abort") assertEquals(status, 3);
    else assert(status !== 0);
  }
}

testWithEachMpi(
  "each death in C leaves a report with its line",
  (mpi) => assertDeathsReported(mpi, C, ["-pthread"], WAYS),
  ["addr2line"],
);

testWithEachMpi(
  "each death in C++ leaves a report with its line",
  (mpi) => assertDeathsReported(mpi, inProject("tests/binary/dying/rank.cpp"), ["-pthread"], WAYS),
  ["addr2line", "g++"],
);

testWithEachMpi("each death in Fortran leaves a report with its line", async (mpi) => {
  const flags = ["-cpp", "-fopenmp", "-ffree-line-length-none"];
  await assertDeathsReported(mpi, FORTRAN, [...flags, "-DBINDING=mpi"], WAYS);
  await assertDeathsReported(mpi, FORTRAN, [...flags, "-DBINDING=mpi_f08"], ["abort", "error"]);
}, ["addr2line", "gfortran"]);

testWithEachMpi("a call before MPI_Init is reported, and a handled error is not", async (mpi) => {
  using folder = new TemporaryFolder();
  const program = await mpi.build(folder, C, ["-O0", "-pthread"]);
  const early = await runJob(mpi, [program, "early"], {}, 1);
  assertStringIncludes(early.reports[0], ` at ${guiltyPlace(C, "early")} `, early.stderr);
  const handled = await runJob(mpi, [program, "handled"]);
  assertEquals([handled.status, handled.reports], [0, []]);
  const unwatched = await runJob(mpi, ["--no-backtrace", "--brake", "absent", program, "abort"]);
  assertEquals([unwatched.status, unwatched.reports], [3, []]);
}, ["addr2line"]);

testWithEachMpi("an MPI that is loaded privately, as by mpi4py, still aborts", async (mpi) => {
  using folder = new TemporaryFolder();
  const library = await mpi.build(folder, C, ["-O0", "-pthread", "-shared", "-fPIC"]);
  const script = `import ctypes as c, sys
c.CDLL(sys.argv[1]).main(2, (c.c_char_p * 3)(b"rank", b"abort", None))`;
  const { status, reports, stderr } = await runJob(mpi, [PYTHON, "-c", script, library]);
  assertEquals(status, 3, stderr);
  assertStringIncludes(reports[0], `#0 main at ${guiltyPlace(C, "abort")} `);
}, ["addr2line", PYTHON]);

testWithMpi(OPEN_MPI, "flags and -x reach another node, and bare variables do not", async () => {
  using folder = new TemporaryFolder();
  // It starts the other node's daemon here, with as bare an environment as ssh gives.
  const ssh = folder.write(
    "remote-shell",
    '#!/bin/sh\nshift\nexec env -i PATH=/usr/bin:/bin HOME="$HOME" sh -c "$*"\n',
    0o755,
  );
  const env = { OMPI_MCA_plm_rsh_agent: ssh, PRONY_BACKTRACE_DIR: "by-variable" };
  const crashFolder = async (launcherFlags: string[], pronyFlags: string[]) => {
    const command = [BINARY, "exec", ...pronyFlags, "--", "sh", "-c", "kill -ABRT $$"];
    const flags = ["--host", "127.0.0.2", ...launcherFlags];
    const { stderr } = await OPEN_MPI.start(1, command, { cwd: folder.path, env, flags }).finished;
    return /this report is in "(.*)\/prony-/.exec(stderr)?.[1] ?? stderr;
  };
  assertEquals(await crashFolder([], []), folder.path);
  assertEquals(await crashFolder(["-x", "PRONY_BACKTRACE_DIR"], []), folder.file("by-variable"));
  assertEquals(await crashFolder([], ["--crash-dir", "by-flag"]), folder.file("by-flag"));
});
