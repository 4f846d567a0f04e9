import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { run as runProgram, sleep } from "../support/process.ts";
import { BINARY, testWithBinary } from "../support/prony.ts";
import { askForStack, assertCompleted, cacheOf, portsOf, Scene } from "./scene.ts";

/** Spoils the start of the unpacked library, so that it fails to load. Gives the run's variables. */
async function spoilLibrary(scene: Scene): Promise<Record<string, string>> {
  const env = { TMPDIR: scene.path };
  await scene.runShort({ env });
  const library = `${cacheOf(scene)}/signals.so`;
  const { mtime } = Deno.statSync(library);
  Deno.writeFileSync(library, Deno.readFileSync(library).fill(0, 0, 4));
  Deno.utimeSync(library, mtime!, mtime!);
  return env;
}

testWithBinary("without the signal library", async (test) => {
  using scene = new Scene();
  const env = await spoilLibrary(scene);

  await test.step("--version says what is missing", async () => {
    const { stdout } = await runProgram([BINARY, "--version"], { env });
    assertStringIncludes(stdout, "The signal library is missing");
  });

  await test.step("a busy or braked run stops in good order", async () => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGXCPU"] as const) {
      for (const state of ["busy", "braked"] as const) {
        await using run = await scene[state]({ env });
        run.kill(signal);
        assertEquals((await run.finished).signal, signal);
        assertStringIncludes(run.stderr, `stopped by ${signal}`);
      }
    }
  });

  await test.step("a run that waits for its input stops", async () => {
    const start = { env, before: "mkfifo pipe", flags: ["--debug", "run"] };
    await using run = scene.start("pipe", start);
    await run.waitFor("run: start");
    run.kill("SIGTERM");
    assertEquals((await run.finished).signal, "SIGTERM");
  });

  await test.step("USR1 opens no port, QUIT gives the state, an ignored HUP stays so", async () => {
    await using run = await scene.braked({ env, flags: ["--no-debugger"], before: "trap '' HUP" });
    for (let round = 0; round < 4; round++) {
      run.kill("SIGUSR1");
      run.kill("SIGHUP");
      await sleep(0.4);
    }
    assert(!(await askForStack(run, "SIGQUIT")).includes("#0"));
    assertEquals(portsOf(run.pid), []);
    scene.release();
    assertCompleted(await run.finished);
  });
});
