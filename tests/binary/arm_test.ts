/** The binary for Arm, under qemu-user. A start takes seconds there, so each step checks much. */

import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { compile } from "../../lib/binary/build/compile.ts";
import { chooseStd } from "../../lib/binary/build/std_source.ts";
import { compiler, missingForBinary } from "../../lib/binary/build/toolchain.ts";
import { findProgram, missingPeers, testUnless } from "../support/peers.ts";
import { run, Running } from "../support/process.ts";
import { inProject, MISSING_FOR_BINARY, runProny, TemporaryFolder } from "../support/prony.ts";
import { DEMO } from "./support.ts";

/**
 * The launcher starts the runtime by `exec`, so the kernel must hand Arm programs to qemu. The rule,
 * on the machine field of an ELF header, holds in this namespace alone.
 */
const EMULATED = [
  ...["unshare", "--map-root-user", "--mount", "sh", "-ec"],
  `mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
  printf %s ':arm:M:18:\\xb7\\x00::${
    findProgram("qemu-aarch64")
  }:' > /proc/sys/fs/binfmt_misc/register
  ulimit -c 0; exec "$@"`,
  "sh",
];

/** A processor that signs return addresses, as Grace does, with a cipher that is quick to emulate. */
const QEMU = { QEMU_LD_PREFIX: "/usr/aarch64-linux-gnu", QEMU_CPU: "max,pauth-impdef=on,sve=off" };

function missingEmulation() {
  return MISSING_FOR_BINARY ?? missingForBinary("aarch64") ??
    missingPeers(["qemu-aarch64", "unshare", "mount"]) ??
    (new Deno.Command(EMULATED[0], { args: [...EMULATED.slice(1), "true"] }).outputSync().success
      ? undefined
      : "needs binfmt_misc in a user namespace, which came with Linux 6.7");
}

const CRASHING_PROGRAM = `
  const libc = Deno.dlopen("libc.so.6", { strlen: { parameters: ["pointer"], result: "usize" } });
  function guilty() { libc.symbols.strlen(null); }
  export default function caller() { guilty(); }`;

testUnless(missingEmulation(), "the binary for Arm", async (t) => {
  using folder = new TemporaryFolder();
  const { path } = await compile(folder.file("prony"), (await chooseStd()).flags, "aarch64");
  const env = { ...QEMU, TMPDIR: folder.path, PRONY_RUN_DIR: folder.file("runs") };
  const start = (...words) =>
    new Running([...EMULATED, path, ...words], { cwd: folder.path, env, timeoutSeconds: 300 });
  const reportOf = ({ pid }) =>
    folder.read(folder.list().find((name) => name.startsWith(`prony-${pid},`)));
  await runProny(["examples", folder.path]);

  await t.step("holds a replay at the brake, and then gives this machine's bytes", async () => {
    await using replay = start(...DEMO, "--json", "--brake", folder.write("brake", ""));
    await replay.waitFor("remove the file");
    Deno.removeSync(folder.file("brake"));
    assertEquals((await replay.finished).stdout, (await runProny([...DEMO, "--json"])).stdout);
  });

  await t.step("gives this machine's jobs and energy in a batch run", async () => {
    const words = "batch -p batch-cluster.xml -w jobs.json --scheduler easy -E -q -e".split(" ");
    const { status, stderr } = await start(...words, "arm").finished;
    assertEquals(status, 0, stderr);
    await runProny([...words, "here"], { cwd: folder.path });
    for (const table of ["jobs", "consumed_energy"]) {
      assertEquals(folder.read(`arm_${table}.csv`), folder.read(`here_${table}.csv`));
    }
  });

  await t.step("names the TypeScript functions in a crash file", async () => {
    const crashing = start("run", "-p", "flat.xml", folder.write("crash.ts", CRASHING_PROGRAM));
    assertEquals((await crashing.finished).signal, "SIGSEGV");
    assertMatch(reportOf(crashing), /#\d+ guilty at .*crash\.ts.*\n +#\d+ caller at /);
  });

  await t.step("preloads the recorder, which finds the program's MPI", async () => {
    const words = [compiler("aarch64"), inProject("tests/record/programs/unknown_mpi.c")];
    const library = folder.file("libother.so"), program = folder.file("app");
    await run([...words, "-shared", "-fPIC", "-o", library]);
    await run([...words, "-DPROGRAM", library, "-o", program]);
    const { stderr } = await start("record", "-o", "rec", program).finished;
    assertStringIncludes(stderr, 'uses "Other MPI 2.1"');
  });

  await t.step("finds the caller of a wild pointer under exec", async () => {
    const source = inProject("tests/support/faulty.c"), program = folder.file("faulty");
    await run([compiler("aarch64"), "-g", "-pthread", source, "-o", program]);
    const crashing = start("exec", "--", program, "wild-call");
    await crashing.finished;
    assertStringIncludes(reportOf(crashing), "#1 call_through at ");
    assertStringIncludes(reportOf(crashing), "#2 main at ");
  });
});
