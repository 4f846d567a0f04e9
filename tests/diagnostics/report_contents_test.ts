import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { shellWord } from "../../lib/base/text/shell.ts";
import { run as runProgram } from "../support/process.ts";
import { testWithBinary } from "../support/prony.ts";
import { EVENTS_BEFORE_MISHAP, jobEvents, RecorderScene } from "./recorder_scene.ts";
import { Scene } from "./scene.ts";

const SEGFAULT = "Deno.kill(Deno.pid, 'SIGSEGV'); for (;;);";
/** Deno takes a parameter of no type for impossible. */
const PANIC =
  `Deno.dlopen("libc.so.6", { abs: { parameters: ["void"], result: "i32" } }).symbols.abs();`;

function assertTellsOfTheSimulation(scene: RecorderScene, report: string): void {
  const { size, mtime } = Deno.statSync(scene.file("it's w.json"));
  const input = `\ninput: 'it'\\''s w.json', ${size} bytes, ${
    mtime!.toISOString()
  }\ninput: mine.ts, `;
  assertStringIncludes(report, input);
  assertMatch(report, /\nmemory: [1-9]\d+ MiB resident, [1-9]\d+ MiB at the peak\n/);
  assertMatch(report, /\nsimulated time: 25 s\nevent: (\d+)\n.* --brake-at-event \1\n$/s);
  assertEquals(jobEvents(report), EVENTS_BEFORE_MISHAP);
  assertEquals(scene.list(scene.runFolder), []);
}

testWithBinary("the command in a crash file brakes just before the fatal event", async () => {
  using scene = new RecorderScene(SEGFAULT);
  const flags = ["--record-decisions", "d/x.jsonl", "--brake", "absent", "--sched-cfg", "-$a b"];
  await using crashed = scene.start({ flags, env: { SECRET: "hunter2" } });
  await crashed.finished;
  const report = scene.report(crashed.pid), event = Number(/^event: (\d+)$/m.exec(report)![1]);
  assertTellsOfTheSimulation(scene, report);
  assert(!report.includes("hunter2"));
  const outputs = ["d/x.jsonl", ...scene.list().filter((name) => name.startsWith("out_"))];
  for (const name of outputs) scene.write(name, "kept");

  const command = report.trimEnd().split("\n").at(-1)!;
  await using again = scene.shell(`cd /\n${command.replace(" && ", " && exec ")}`);
  await again.waitFor("remove the file");
  const [listed] = JSON.parse((await scene.prony("ps", "--json")).stdout).runs;
  assertEquals([listed.pid, listed.state, listed.event], [again.pid, "braked", event - 1]);
  assert(!again.stderr.includes("now dreadful"));
  Deno.removeSync(listed.brakeFile);
  assertEquals((await again.finished).signal, "SIGSEGV");
  assertStringIncludes(scene.report(again.pid), `\nevent: ${event}\n`);
  for (const name of outputs) assertEquals(scene.read(name), "kept");
  assertEquals(scene.list("d"), [`rerun-${crashed.pid}-x.jsonl`, "x.jsonl"]);
  assert(scene.list().includes(`rerun-${crashed.pid}-out_jobs.csv`));
});

testWithBinary("a report lists the first files of a trace, and counts the others", async () => {
  using scene = new Scene();
  const names = Array.from({ length: 40 }, (_, rank) => `r${rank}`);
  names.forEach((name, rank) => scene.write(name, `${rank} init\n`));
  scene.write("short.trace", names.join("\n"));
  await using run = await scene.braked();
  run.kill("SIGSEGV");
  const { stderr } = await run.finished;
  assertMatch(stderr, /\ninput: short\.trace, .*\ninput: r0, 7 bytes, /);
  assertMatch(stderr, /\ninput: r31, 8 bytes, .*\nmore inputs: 8\n/);
  assertStringIncludes(stderr, " --brake-at-event 1 short.trace\n");
});

testWithBinary("an exhausted heap gets a full report", async () => {
  using scene = new RecorderScene("for (const all = [];;) all.push(new Array(1000).fill(0.5));");
  await using run = scene.start({ env: { PRONY_HEAP_MB: "64" } });
  assertEquals((await run.finished).signal, "SIGTRAP");
  assertMatch(scene.report(run.pid), /#\d+ dreadful at \S+\/mine\.ts/);
  assertTellsOfTheSimulation(scene, scene.report(run.pid));
});

testWithBinary("a Rust panic gets a full report, and status 70", async () => {
  using scene = new RecorderScene(PANIC);
  await using run = scene.start();
  const { status, stderr } = await run.finished;
  assertStringIncludes(stderr, "Deno has panicked");
  assertEquals(status, 70);
  const report = scene.report(run.pid);
  assert(report.startsWith(`prony:${run.pid} terminated with an internal error. Backtrace:\n`));
  assertMatch(report, /#\d+ dreadful at \S+\/mine\.ts.*\ncause: .*Rust panic/s);
  assertTellsOfTheSimulation(scene, report);
});

testWithBinary("an internal error gets a full report", async () => {
  // The kernel meets this as it moves the clock, once the scheduler has returned.
  using scene = new RecorderScene(
    "const { min } = Math; Math.min = () => { Math.min = min; throw new Error('bug'); };",
  );
  await using run = scene.start();
  assertEquals((await run.finished).status, 70);
  assertTellsOfTheSimulation(scene, scene.report(run.pid));
});

testWithBinary("a shell reads each quoted word as it was", async () => {
  const words = ["plain", "", "it's", "$HOME `id` *", "a\nb\\'\t1", "é ~", "#"];
  const quoted = words.map(shellWord).join(" ");
  assert(!quoted.includes("\n"));
  const { stdout } = await runProgram(["bash", "-c", `printf '%s|' ${quoted}`]);
  assertEquals(stdout, `${words.join("|")}|`);
}, ["bash"]);
