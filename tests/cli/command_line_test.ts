import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import manifest from "../../deno.json" with { type: "json" };
import { COMMANDS } from "../../lib/cli/commands.ts";
import { inShell } from "../binary/support.ts";
import { fromSource, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

Deno.test("--version gives the version of deno.json", async () => {
  const { status, stdout } = await fromSource.run(["--version"]);
  assertEquals(status, 0);
  assert(stdout.startsWith(`prony ${manifest.version} `));
});

testWithBinary("--help lists every command, and so does no word at all, as an error", async () => {
  const { status, stdout } = await runProny(["--help"]);
  assertEquals(status, 0);
  for (const name of COMMANDS.keys()) assertStringIncludes(stdout, `\n  ${name}  `);
  assertEquals(await runProny([]), { status: 2, signal: null, stdout: "", stderr: stdout });
});

testWithBinary(
  "every command's help has its flags and an example, within 100 columns",
  async () => {
    for (const [name, { load }] of COMMANDS) {
      const { command } = await load();
      const { status, stdout } = await runProny([name, "--help"]);
      assertEquals(status, 0);
      for (const option of command.options) assertStringIncludes(stdout, `--${option.name} `);
      assert(new RegExp(`prony ${name}\\s`).test(stdout.split("Example:")[1]), name);
      assertEquals(
        stdout.includes("--brake"),
        command.simulates || ["exec", "record"].includes(name),
      );
      assertEquals(stdout.split("\n").filter((line) => line.length > 100), []);
      assertEquals((await runProny(["help", name])).stdout, stdout);
    }
  },
);

testWithBinary("a mistyped command or flag is status 2 and one line with the nearest", async () => {
  for (
    const [words, message] of [
      [["repaly"], `Unknown command "repaly", did you mean "replay"?`],
      [["constructor"], `Unknown command "constructor". `],
      [["--verison"], `did you mean "--version"?`],
      [["--json", "replay"], `Expected a command before the flag "--json"`],
      [["replay", "--brak", "x"], `did you mean "--brake"?`],
      [["examples", "--brake", "x"], `Unknown flag "--brake"`],
    ]
  ) {
    const { status, stdout, stderr } = await runProny(words);
    assertEquals([status, stdout, stderr.split("\n").length], [2, "", 2]);
    assertStringIncludes(stderr, message);
  }
});

testWithBinary("a full disk or a closed pipe on stdout is status 1 with the reason", async () => {
  using folder = new TemporaryFolder();
  const closedPipe = `mkfifo pipe; exec 3<> pipe 4> pipe 3<&-; "$0" --help >&4`;
  for (
    const [script, reason] of [
      [`"$0" --help > /dev/full`, "No space left on device"],
      [closedPipe, "Broken pipe"],
    ]
  ) {
    const { status, stderr } = await inShell(script, { cwd: folder.path });
    assertEquals([status, stderr], [1, `Cannot write to standard output: ${reason}\n`]);
  }
});

Deno.test("any other error is a crash report and status 70", async () => {
  using folder = new TemporaryFolder();
  const { status, stderr } = await fromSource.run(["examples", "demo"], {
    cwd: folder.path,
    env: { PRONY_INTERNAL_EXAMPLES: folder.write("examples.json", "5") },
  });
  assertEquals(status, 70);
  assertStringIncludes(stderr, "lib/cli/commands/examples.ts:");
  assertEquals(folder.list().filter((name) => name.endsWith(".btr")).length, 1);
});
