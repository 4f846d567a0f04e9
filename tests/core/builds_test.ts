import { assert, assertEquals, assertMatch, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { buildCore } from "../../lib/binary/build/core.ts";
import { CompiledCore } from "../../lib/core/instance.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";
import { Scene } from "../diagnostics/scene.ts";
import { filesOf, randomScenario } from "../oracle/comparison.ts";
import { run, waitUntil } from "../support/process.ts";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

/** A run that may get a debugger uses the plain build. Both say how many events they fired. */
async function outputsOfBothBuilds(folder: TemporaryFolder, words: string[]) {
  const outputs = [];
  for (const build of [[], ["--debugger"]]) {
    const debug = ["--debug", "mpi,network,solver", "--debug-file", folder.write("log", "")];
    const { status, stdout, stderr } = await runProny([...words, "--stats", ...debug, ...build], {
      cwd: folder.path,
    });
    const log = folder.read("log").replaceAll(/^\S+ /gm, "");
    outputs.push({ status, stdout, log, events: /^events +\d+$/m.exec(stderr)?.[0] });
  }
  return outputs;
}

testWithBinary("both builds give the same bytes and events on random traces", async () => {
  for (let seed = 0; seed < 5; seed++) {
    using folder = new TemporaryFolder();
    const scenario = randomScenario(seed), cfg = scenario.settings.map((each) => `--cfg=${each}`);
    for (const [name, text] of Object.entries(filesOf(scenario))) folder.write(name, text);
    const words = [
      "replay",
      "-p",
      "platform.xml",
      "--hostfile",
      "hosts",
      "--json",
      ...cfg,
      "trace",
    ];
    const [compiled, plain] = await outputsOfBothBuilds(folder, words);
    assertEquals(compiled, plain, `seed ${seed}`);
    assert(compiled.status === 0 && compiled.events && compiled.log.includes("matches"));
  }
});

testWithBinary("both builds agree on a crowd that the solver groups", async () => {
  using scene = new Scene();
  scene.writeExchanges("crowd.trace", 40, 2);
  const words = ["replay", "-p", "platform.xml", "--json", "--suppress=collective-mismatch"];
  const [compiled, plain] = await outputsOfBothBuilds(scene, [...words, "crowd.trace"]);
  assertEquals(compiled, plain);
  assertEquals(compiled.status, 0);
});

testWithBinary(
  "a crash in the compiled core names its functions, files and last events",
  async () => {
    using scene = new Scene();
    scene.writeExchanges("long.trace", 256, 500);
    const flags = ["--debug", "solver", "--debug-file", scene.write("log", "")];
    await using replay = scene.start("long.trace", { flags });
    await waitUntil(() => scene.read("log") !== "");
    // Which function a signal lands in is a matter of chance, but the event loop is nearly always there.
    await waitUntil(() => {
      Deno.kill(replay.pid, "SIGUSR1");
      return /#\d+ (Core\.\w+|run) at lib\/core\/(core|exports\/events)\.ts$/m.test(replay.stderr);
    });
    Deno.kill(replay.pid, "SIGSEGV");
    await replay.finished;
    assertMatch(
      scene.read(scene.crashFiles()[0]),
      /\n {2}event \d+ at \S+ s: a message of \d+ bytes/,
    );
  },
);

Deno.test("the compiled core stops with a message once its memory is used up", async () => {
  const { calls } = new CompiledCore(await Deno.readFile(await buildCore()));
  const fill = () => [1, 2, 3, 4].map(() => calls.createBytes(2 ** 30 - 8));
  assertThrows(fill, InputError, "4 GiB");
});

Deno.test("the compiled core names the invariant that is broken", async () => {
  const kernel = new Kernel(
    1e-9,
    undefined,
    new CompiledCore(await Deno.readFile(await buildCore())),
  );
  const timer = kernel.sleep(1, kernel.addListener({ onEvent() {} }), 0);
  kernel.run();
  assertThrows(() => kernel.cancel(timer), Error, "handle is not used after its end");
});

Deno.test("a processor without SIMD gets the plain core", async () => {
  using folder = new TemporaryFolder();
  const script = folder.write(
    "choose.ts",
    `import { fastestCore, PLAIN_CORE } from "${inProject("lib/core/instance.ts")}";
    const code = Deno.readFileSync(Deno.args[0]);
    Deno.readFileSync = () => code;
    console.log(fastestCore() === PLAIN_CORE);`,
  );
  const deno = [Deno.execPath(), "run", "-A", `--config=${inProject("deno.json")}`];
  deno.push(`--import-map=${inProject("lib/offline/import_map.json")}`);
  const isPlain = async (...flags) =>
    (await run([...deno, ...flags, script, await buildCore()])).stdout;
  assertEquals(await isPlain(), "false\n");
  // Every 64-bit Arm has it.
  const lacksSimd = Deno.build.arch === "x86_64";
  assertEquals(await isPlain("--v8-flags=--no-enable-sse4-1"), `${lacksSimd}\n`);
});
