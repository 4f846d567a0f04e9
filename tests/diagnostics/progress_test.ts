import { assert, assertMatch } from "@std/assert";
import { Running, sleep } from "../support/process.ts";
import { BINARY, testWithBinary } from "../support/prony.ts";
import { Scene, UNEVEN_SIZES } from "./scene.ts";

const ERASE = "\x1b[K";

function onTerminal(scene: Scene, trace: string): Running {
  const command = `echo pid=$$; exec "$PRONY" replay -p platform.xml ${trace}`;
  return new Running(["script", "-qec", command, "/dev/null"], {
    cwd: scene.path,
    env: { ...UNEVEN_SIZES, PRONY: BINARY, TERM: "xterm", SHELL: "/bin/sh" },
  });
}

testWithBinary("progress shows only on a terminal and on a long run, and is erased", async () => {
  using scene = new Scene();
  await using piped = await scene.busy();
  await using long = onTerminal(scene, "endless.trace");
  await long.waitFor(ERASE);
  await sleep(0.3);
  assert(!piped.stderr.includes(ERASE));
  Deno.kill(Number(long.stdout.match(/pid=(\d+)/)![1]), "SIGINT");
  const { stdout } = await long.finished;
  assertMatch(stdout.split(ERASE).at(-1)!, /^\S+ stopped by SIGINT/);
  assert(!(await onTerminal(scene, "short.trace").finished).stdout.includes(ERASE));
}, ["script"]);
