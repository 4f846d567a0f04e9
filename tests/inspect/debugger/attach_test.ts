import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { Running, waitUntil } from "../../support/process.ts";
import { BINARY, inProject, runProny, testWithBinary } from "../../support/prony.ts";
import { assertLines, BATCH, REPLAY, Stage, START_LINE } from "./stage.ts";

const AT_START = ["--brake-at-event", "1"];

testWithBinary("a script stops in a scheduler, looks round, steps, and sees the end", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...BATCH, ...AT_START]);
  const { status, stdout, stderr } = await stage.attach(
    run,
    `break mine.ts:${START_LINE} if job.id === "w0!b"`,
    "break mine.ts:13",
    "delete 2",
    "breaks",
    "continue",
    "backtrace",
    "print [job.id, cluster.now, queue[0].note]",
    "locals",
    "list",
    "next",
    "step",
    "next",
    "print freeCount",
    "up",
    "print queue.length",
    "finish",
    "event",
    "continue",
    "now",
  );
  assertEquals([status, stderr], [0, ""]);
  assertLines(
    stdout,
    /ssh -L (\d+):127\.0\.0\.1:\1 /,
    /^At the brake "prony-.*\.brake", before event 1, at 0 s\.$/,
    "(prony) breaks",
    'Breakpoint 1 at mine.ts:18 if job.id === "w0!b"',
    "Breakpoint 1, decide at mine.ts:18",
    "> #0 decide at mine.ts:18",
    /#\d+ run at lib\/kernel\/kernel\.ts:\d+$/,
    '[ "w0!b", 100, "é" ]',
    /^job = Job/,
    /^ +17 +const \{ job \} = queue\.shift\(\)!;$/,
    "In decide at mine.ts:16",
    "In fits at mine.ts:9",
    "In fits at mine.ts:10",
    "0",
    "#1 decide at mine.ts:16",
    "1",
    /^In decide at mine\.ts:(16|20)$/,
    /^Stopped before event \d+, at 100 s\.$/,
    "The run has ended.",
  );
  assertEquals((await run.finished).status, 0);
  assertEquals(stage.brakeFiles(), []);
});

testWithBinary("a breakpoint holds in the core, whose records have their names", async () => {
  using stage = new Stage();
  const source = Deno.readTextFileSync(inProject("lib/core/mpi/point_to_point.ts")).split("\n");
  const line = source.findIndex((text) => text.includes("this.transferCount--")) + 1;
  await using run = stage.start([...REPLAY, "--brake", stage.write("hold", "")]);
  await run.waitFor("remove the file");
  const commands = [`break point_to_point.ts:${line}`, "continue", "print send.destination"];
  const { stdout } = await stage.attach(run, ...commands);
  assertLines(stdout, `Breakpoint 1, arrive at lib/core/mpi/point_to_point.ts:${line}`, "0");
});

testWithBinary("a breakpoint holds in prony's own source, and in a file loaded later", async () => {
  using stage = new Stage();
  const source = Deno.readTextFileSync(inProject("lib/batch/control/wake_ups.ts")).split("\n");
  const line = source.findIndex((text) => text.includes("this.pendingCount++")) + 1;
  stage.write(
    "late.ts",
    "type N = number;\n\nexport const date: N = 7;\nglobalThis.date = date;\n",
  );
  stage.write(
    "mine.ts",
    `console.error("loading");
     while (!globalThis.goesOn) await new Promise((resolve) => setTimeout(resolve, 10));
     const { date } = await import("./" + "late.ts");
     export default (cluster) => {
       cluster.callAt(date);
       return { onSubmitted: (job) => cluster.reject(job) };
     };`,
  );
  await using run = stage.start([...BATCH, "--debugger"]);
  await run.waitFor("loading");
  const { stdout } = await stage.attach(
    run,
    "break late.ts:4",
    `break wake_ups.ts:${line}`,
    "print globalThis.goesOn = true",
    "continue",
    "print date",
    "continue",
    "print wakeDate",
  );
  assertLines(
    stdout,
    /^Breakpoint 1 at late\.ts:4 is pending/,
    "Breakpoint 1, (anonymous) at late.ts:4",
    "7",
    `Breakpoint 2, #schedule at lib/batch/control/wake_ups.ts:${line}`,
    "7",
  );
  assertEquals((await run.finished).status, 0);
});

testWithBinary("a replay shows its ranks, flows, links and events, and runs one", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...REPLAY, "--brake-at", "0.5"]);
  const commands = ["now", "ranks", "ranks n3", "flows", "links 2", "events", "event", "release"];
  const { status, stdout } = await stage.attach(run, ...commands);
  assertEquals(status, 0);
  // Two flows of 100 MB share 100 MB/s: 50 MB/s each, for 2 s.
  assertLines(
    stdout,
    /^at 1\.0+ s of simulated time/,
    /^rank 0 on n0 is in waitall at gather\.trace:4, and waits to receive from rank 1 /,
    /^rank 1 on n1 is in send at gather\.trace:6, and waits to send to rank 0 /,
    "(prony) ranks n3",
    "rank 3 on n3 is in compute at gather.trace:10",
    /^50 MB\/s until about 2\.0000\d+ s: 100000000 B from rank 1 reach rank 0$/,
    "c_link_0_DOWN: 100.0% full, 100 MB/s in 2 flows",
    /^c_link_[12]_UP: 50\.0% full, 50 MB\/s in 1 flow$/,
    "and 1 more",
    "at 1 s: rank 3 ends a computation",
    /^about 2\.0000\d+ s: 100000000 B from rank/,
    /^Removed "prony-/,
  );
  const numbers = [...stdout.matchAll(/before event (\d+)/g)].map(([, number]) => Number(number));
  assertEquals(numbers, [numbers[0], numbers[0] + 1]);
  assertEquals((await run.finished).stdout, (await stage.start(REPLAY).finished).stdout);
});

testWithBinary("a batch run shows its jobs and its tasks' traffic", async () => {
  using stage = new Stage();
  const workload = JSON.parse(stage.read("jobs.json"));
  workload.profiles.p = { type: "parallel", cpu: [0, 0], com: [0, 1e10, 0, 0] };
  stage.write("jobs.json", JSON.stringify(workload));
  const words = ["batch", "-w", "jobs.json", "-p", "star.xml", "-m", "n3", "--mmax", "2"];
  await using run = await stage.braked([...words, "--scheduler", "fcfs", "--brake-at", "15"]);
  const { status, stdout, stderr } = await stage.attach(run, "jobs", "flows", "links", "ranks");
  // 10 GB alone at 100 MB/s take 100 s.
  assertLines(
    stdout,
    /^job w0!a runs on hosts 0-1 since 0\.0/,
    /^job w0!b waits for 2 hosts since 10\.0/,
    /^100 MB\/s until about 100\.0\d* s: job w0!a ends profile "p"$/,
    "c_link_0_UP: 100.0% full, 100 MB/s in 1 flow",
  );
  assertEquals(status, 2);
  assertStringIncludes(stderr, "This run has no ranks");
});

testWithBinary("a debugger that leaves or is killed lets the run go on as it was", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...BATCH, ...AT_START]);
  await stage.attach(run, `break mine.ts:${START_LINE}`, "event", "quit", "continue");
  assertLines((await stage.attach(run)).stdout, /^At the brake .* before event 2,/);
  await using conversation = await stage.converse(run);
  await conversation.tell(`break mine.ts:${START_LINE}\ncontinue`, /Breakpoint 1, decide/);
  conversation.kill("SIGKILL");
  assertEquals((await run.finished).status, 0);
  const paused = stage.read("out_jobs.csv");
  await stage.start(BATCH).finished;
  assertEquals(paused, stage.read("out_jobs.csv"));
});

testWithBinary("the run ends without waiting for a debugger that is suspended", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...REPLAY, ...AT_START]);
  await using conversation = await stage.converse(run);
  conversation.kill("SIGSTOP");
  Deno.removeSync(stage.file(stage.brakeFiles()[0]));
  const { status, stderr } = await run.finished;
  assertEquals(status, 0);
  assert(stderr.endsWith("continuing.\n"), stderr);
  conversation.kill("SIGCONT");
  assertLines((await conversation.finished).stdout, "The run has ended.");
});

testWithBinary("continue frees one run, and release all that the file holds", async () => {
  using stage = new Stage();
  stage.write("hold", "");
  const start = () => stage.braked([...REPLAY, "--brake", "hold"]);
  await using first = await start(), second = await start(), third = await start();
  await stage.attach(first, "continue");
  assertEquals((await first.finished).status, 0);
  assert(stage.list().includes("hold"));
  await stage.attach(second, "release");
  assertEquals([(await second.finished).status, (await third.finished).status], [0, 0]);
});

testWithBinary("SIGINT to the debugger stops a run in an endless loop", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...BATCH, "--scheduler-option", "spin=1", ...AT_START]);
  await using conversation = await stage.converse(run);
  await conversation.tell("break mine.ts:20\ncontinue", /Breakpoint 1, decide/);
  await conversation.tell("delete\ncontinue", /\) continue/);
  conversation.kill("SIGINT");
  await conversation.waitFor("In decide at mine.ts:20");
  await conversation.tell("print globalThis.isFreed = true\ncontinue", /The run has ended/);
  assertEquals([(await conversation.finished).status, (await run.finished).status], [0, 0]);
});

testWithBinary("on a terminal Ctrl-C stops the run, and Ctrl-D leaves", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...BATCH, "--scheduler-option", "spin=1", ...AT_START]);
  const script = 'mkfifo keys && exec 0<> keys && exec script -qefc "$0" /dev/null';
  await using terminal = new Running(
    ["sh", "-c", script, `'${BINARY}' attach ${run.pid}`],
    stage.options(),
  );
  const type = async (keys: string, answer: string) => {
    const known = terminal.stdout.length;
    await Deno.writeTextFile(stage.file("keys"), keys, { append: true });
    await waitUntil(() => terminal.stdout.slice(known).includes(answer));
  };
  await terminal.waitFor("(prony) ");
  await type("break mine.ts:20\rcontinue\r", "Breakpoint 1, decide");
  await type("delete\rprint 6 * 7\rcontinue\r", "42");
  await type("\x03", "In decide at mine.ts:20");
  await type("half a line\x03print globalThis.isFreed = 9 * 9\r", "81");
  await type("\x04", "");
  assertEquals([(await terminal.finished).status, (await run.finished).status], [0, 0]);
}, ["script"]);

testWithBinary("a bad command is explained, and the session goes on", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...BATCH, ...AT_START]);
  const faults = {
    "contnue": /did you mean "continue"/,
    "break mine.ts": /write FILE:LINE/,
    "break mine.ts:999": /no code at or after line 999/,
    "break jobs.ts:5": /Several files .* lib\/batch\/control\/jobs\.ts/,
    "delete 7": /no breakpoint 7/,
    "step": /No event is under way/,
    "event 0": /at least 1/,
    "print nothing.at.all": /^ReferenceError/,
  };
  const { status, stdout, stderr } = await stage.attach(run, ...Object.keys(faults), "help");
  assertEquals(status, 2);
  assertLines(stderr, ...Object.values(faults), "8 of the commands failed");
  assertLines(stdout, /^ {2}break FILE:LINE/, /^ {2}quit/);
});

testWithBinary("a run without an inspector is told what to add", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...REPLAY, ...AT_START, "--no-debugger"]);
  const { status, stderr } = await stage.attach(run, "now");
  assertEquals(status, 2);
  assertStringIncludes(stderr, "Start it again with --debugger");
  assertEquals((await runProny(["attach", "soon"])).status, 2);
});

testWithBinary("catch stops where a scheduler throws, and kill ends the run", async () => {
  using stage = new Stage();
  stage.write(
    "mine.ts",
    "export default () => ({\n  onSubmitted: (job) => job.fields.no.way,\n});",
  );
  await using run = await stage.braked([...BATCH, ...AT_START]);
  const { stdout } = await stage.attach(run, "catch", "continue", "print job.id", "kill");
  assertLines(
    stdout,
    /^TypeError: .*, in onSubmitted at mine\.ts:2$/,
    '"w0!a"',
    "The run has ended.",
  );
  assertEquals((await run.finished).signal, "SIGTERM");
});

testWithBinary("ps shows a run that a debugger holds", async () => {
  using stage = new Stage();
  await using run = await stage.braked([...BATCH, ...AT_START]);
  const state = async () =>
    JSON.parse((await stage.start(["ps", "--json"]).finished).stdout).runs[0].state;
  await using conversation = await stage.converse(run);
  assertEquals(await state(), "braked");
  await conversation.tell(`break mine.ts:${START_LINE}\ncontinue`, /Breakpoint 1, decide/);
  assertEquals(await state(), "debugged");
});
