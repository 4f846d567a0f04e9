/** Life under the `ulimit -v` of a login node. */

import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import {
  assertStarted,
  DEMO,
  heldDemo,
  inNamespaces,
  inShell,
  testInNamespaces,
} from "./support.ts";

const LIMITED = "ulimit -c 0; ulimit -v 4000000";

/** Runs `body` as the main function of a program, under a limit in KiB. */
async function runProgram(body, limit = 4_000_000, env = {}) {
  using folder = new TemporaryFolder();
  folder.write("program.ts", `export default function () { ${body} }`);
  const script =
    `ulimit -c 0; ulimit -s 8192; ulimit -v ${limit}; exec "$0" run -p "$1" program.ts`;
  return await inShell(script, { cwd: folder.path, env }, inProject("fixtures/examples/flat.xml"));
}

testWithBinary("every command works in 4 GB of address space", async () => {
  using folder = new TemporaryFolder();
  const options = { cwd: folder.path, env: { PRONY_RUN_DIR: folder.file("runs") } };
  const tour = inProject("tests/binary/tour.sh");
  const { status, stderr } = await inShell(`${LIMITED}; sh "$1" "$0"`, options, tour);
  assertEquals(status, 0, stderr);
});

testWithBinary(
  "a replay gives the same bytes under any limit, and whatever the stack's",
  async () => {
    const words = [...DEMO, "--json"], { stdout } = await runProny(words);
    for (
      const limits of [
        "-v 2000000",
        "-v 4000000",
        "-v 40000000",
        "-s $(ulimit -Hs); ulimit -v 4000000",
      ]
    ) {
      const limited = await inShell(`ulimit ${limits}; "$0" "$@"`, {}, ...words);
      assertEquals([limited.stdout, limited.stderr], [stdout, ""], limits);
    }
  },
);

testInNamespaces("it starts in 4 GB where no folder allows programs", async () => {
  assertStarted(await inNamespaces("noexec", `${LIMITED}; $PRONY --version`));
});

testWithBinary("with no limit, nothing is preloaded", async () => {
  using folder = new TemporaryFolder();
  await using running = await heldDemo(folder, {});
  assert(!Deno.readTextFileSync(`/proc/${running.pid}/maps`).includes("reservations"));
});

testWithBinary("a child gets the user's LD_PRELOAD, and no more", async () => {
  const body =
    `new Deno.Command("sh", { args: ["-c", "echo \${LD_PRELOAD-none}"], stdout: "inherit" })
    .outputSync()`;
  assertMatch((await runProgram(body)).stdout, /^none\n/);
  const { stdout } = await runProgram(body, 4_000_000, { LD_PRELOAD: "libm.so.6:libdl.so.2" });
  assertMatch(stdout, /^libm\.so\.6:libdl\.so\.2\n/);
});

testWithBinary("WebAssembly memories take only the address space that they use", async () => {
  const { stdout, stderr } = await runProgram(`
    const shape = { initial: 1, maximum: 65535, shared: true };
    const memories = Array.from({ length: 10 }, () => new WebAssembly.Memory(shape));
    const last = memories[9];
    last.grow(2 ** 15);
    new Uint8Array(last.buffer)[2 ** 31] = 7;
    try { last.grow(2 ** 14); } catch (error) { console.log(error.name); }
    console.log(new Uint8Array(last.buffer)[2 ** 31]);`);
  // 2 GiB fit beside the runtime, and 3 do not.
  assertMatch(stdout, /^RangeError\n7\n/, stderr);
});

testWithBinary("running out of address space ends with the limit's name", async () => {
  for (const item of ["new Float64Array(1e7)", "new Array(1e5).fill(1.5)"]) {
    const body = `const kept = []; for (;;) kept.push(${item});`;
    const { status, stderr } = await runProgram(body, 1_500_000);
    assert(status !== 0);
    assertStringIncludes(stderr.trimEnd().split("\n").at(-1), '"ulimit -v" allows 1500000 KiB');
  }
});
