import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { crashGroupsAsJson, formatCrashGroups } from "../../../lib/inspect/crashes/format.ts";
import { groupCrashes } from "../../../lib/inspect/crashes/groups.ts";
import { TemporaryFolder } from "../../support/prony.ts";

const SOLVER = ["solve at lib/solver.ts:10", "run at lib/kernel.ts:20"];

function pronyReport(host: string, pid: number, frames = SOLVER, signal = 11): string {
  return `prony:${pid} terminated with signal ${signal} at PC=0x${pid}0 SP=0x7f0. Backtrace:\n` +
    frames.map((frame, depth) => `  #${depth} ${frame}\n`).join("") +
    `cause: a signal\ntime: ${2000 - pid}.000\nformat: 1\nhost: ${host}\nnew key: 1\n  more\n`;
}

const psm2Heading = (pid: number) =>
  `app:${pid} terminated with signal 11 at PC=4005a${pid % 10} SP=7ffd10.  Backtrace:\n`;
const psm2Frames = (pid: number) =>
  `/lib64/libpsm2.so.2(+0x21f)[0x7f${pid}]\n/lib64/libpthread.so.0(+0xf5d0)[0x7e${pid}]\n` +
  `/gone/app(pack+0x${pid % 10})[0x4005a${pid % 10}]\n/gone/app[0x400700]\n` +
  `/lib64/libc.so.6(__libc_start_main+0xf5)[0x7d${pid}]\n`;

async function group(files: Record<string, string | Uint8Array>) {
  using folder = new TemporaryFolder();
  for (const [name, content] of Object.entries(files)) folder.write(name, content);
  const result = await groupCrashes([folder.path, folder.file(Object.keys(files)[0]!)]);
  const text = formatCrashGroups(result).replaceAll(`${folder.path}/`, "");
  return { ...result, text, counts: result.groups.map(({ count }) => count) };
}

Deno.test("reports are grouped largest first, with hosts compressed and the earliest marked", async () => {
  const files: Record<string, string> = { "odd.btr": pronyReport("n062", 62, SOLVER, 6) };
  for (let pid = 1; pid <= 61; pid++) {
    files[`${pid % 3}/deep/${pid}.btr`] = pronyReport(`n${`${pid}`.padStart(3, "0")}`, pid);
  }
  // The highest pid has the lowest time: 2000 - 62 s is 32 min 18 s.
  assertEquals(
    (await group(files)).text,
    `61 processes on n[001-061] died here: signal 11 (SIGSEGV)
  #0 solve at lib/solver.ts:10
  #1 run at lib/kernel.ts:20
  first: n061, pid 61, at 1970-01-01T00:32:19.000Z, in 1/deep/61.btr

1 process on n062 died here: signal 6 (SIGABRT) [earliest]
  #0 solve at lib/solver.ts:10
  #1 run at lib/kernel.ts:20
  first: n062, pid 62, at 1970-01-01T00:32:18.000Z, in odd.btr

2 groups in 62 files.
`,
  );
});

Deno.test("only another function or another caller splits a group", async () => {
  const stacks = [
    SOLVER,
    ["o*solve at lib/solver.ts:14 (probable)", "~run at lib/kernel.ts:20"],
    ["/lib/libc.so.6(+0x1)[0x2]", "/tmp/x/prony(+0x5)[0x6]", "Builtin:StringAdd", ...SOLVER],
    ["/gone/app(+0x10)[0x510]", "/gone/app(+0x90)[0x590]"],
    ["/gone/app(+0x18)[0x718]", "/gone/app(+0x90)[0x790]"],
    ["/gone/app(+0x10)[0x510]", "/gone/app(+0xa0)[0x5a0]"],
    ["solve at lib/other.ts:10", SOLVER[1]!],
    [SOLVER[0]!, "step at lib/kernel.ts:40"],
  ];
  const files = stacks.map((frames, pid) => [`${pid}.btr`, pronyReport("n", pid, frames)]);
  assertEquals((await group(Object.fromEntries(files))).counts, [3, 2, 1, 1, 1]);
});

Deno.test("a crash counts once, however many copies of its report there are", async () => {
  const [one, two] = [pronyReport("n1", 5), pronyReport("n2", 5)];
  const { groups } = await group({
    "a/prony-5,n1.btr": one,
    "b/prony-5,n1.btr": one,
    "job.log": `step 1\n${one}n1.5 this report is in "a"\nstep 2\n${two}`,
    "tee.log": (two + one).replaceAll("\n", "\r\n"),
  });
  assertEquals(groups.map(({ count, hosts }) => [count, hosts]), [[2, ["n1", "n2"]]]);
});

Deno.test("PSM2's files and its stderr form make one group", async () => {
  const onStderr = (pid: number) => `\n${psm2Heading(pid)}${psm2Frames(pid)}step done\n`;
  const { groups, text } = await group({
    "app.80s-11,n1.btr": `${psm2Frames(11)}\n${psm2Heading(11)}`,
    "app.80s-11,n2.btr": `${psm2Frames(11)}\n${psm2Heading(11)}`,
    "slurm-1.out": onStderr(11) + onStderr(11) + onStderr(23),
  });
  assertEquals(groups.map(({ signal, frames }) => [signal, frames]), [
    [11, ["pack in /gone/app", "/gone/app(+0x400700)"]],
  ]);
  assertStringIncludes(text, "3 processes on n[1-2] and unknown hosts died here");
});

Deno.test("glibc's aborts are read from the midst of a log, behind any launcher's labels", async () => {
  const lines = [
    "iteration 7",
    "*** Error in `./app': double free or corruption (fasttop): 0x0000000001c3e010 ***",
    "======= Backtrace: =========",
    "/lib64/libc.so.6(+0x7c619)[0x7f1]",
    "/lib64/libc.so.6(cfree+0x4c)[0x7f2]",
    "/gone/app(release+0x1c)[0x400a]",
    "/gone/app(main+0x2)[0x400b]",
    "======= Memory map: ========",
    "00400000-00401000 r-xp 00000000 fd:00 1 /gone/app",
  ];
  const labels = [" 9: ", "10: ", "[1,11]<stderr>:", "[prterun-n1-5@1,12]<stderr>: ", "[13] ", ""];
  const log = lines.flatMap((line) => labels.map((label) => `${label}${line}\n`)).join("");
  const { count, signal, ranks, frames, first } = (await group({ log })).groups[0]!;
  assertEquals([count, signal, ranks], [6, 6, [9, 10, 11, 12, 13]]);
  assertEquals(frames, ["release in /gone/app", "main in /gone/app"]);
  assertEquals(first.message, "double free or corruption (fasttop)");
});

Deno.test("any sanitizer is read, and a race is the same from either side", async () => {
  const race = (pid: number, one: string, other: string) =>
    `WARNING: PronySanitizer: data race (pid=${pid})\n  Write:\n    #0 ${one} a.ts:1\n\n` +
    `  Previous write:\n    #0 ${other} a.ts:2\n\nSUMMARY: PronySanitizer: data race\n`;
  const log = race(1, "f", "g") + race(1, "f", "g") + race(2, "g", "f") + race(3, "f", "h");
  const { counts, groups } = await group({ log });
  assertEquals([counts, groups[0]!.cause], [[2, 1], "PronySanitizer: data race"]);
});

Deno.test("files that are cut off, foreign or too new are named, and the rest is grouped", async () => {
  const whole = pronyReport("n1", 1);
  const { counts, text } = await group({
    "whole.btr": whole,
    "core": `\x7fELF\n${pronyReport("n1", 2)}`,
    "empty.btr": "",
    "half.btr": `${whole}last events:\n  event 1 at 0 s: start\n`,
    "later.btr": whole.replace("format: 1", "format: 99"),
    "noise": Uint8Array.from({ length: 100_000 }, (_, index) => index * 7 % 251),
    "not.gz": "plain",
    "not.rec": "plain",
  });
  assertEquals(counts, [1]);
  assertStringIncludes(text, "7 files:\n");
  for (const name of ["core", "empty.btr", "half.btr", "noise", "not.gz", "not.rec"]) {
    assertStringIncludes(text, `\n  ${name}: `);
  }
  assertStringIncludes(text, "later.btr: has a report of a later format");
  const end = whole.indexOf("new key");
  const cuts = Array.from(
    { length: end },
    (_, length) => [`${length}.btr`, whole.slice(0, length)],
  );
  const { groups, skipped } = await group(Object.fromEntries(cuts));
  assertEquals([groups, skipped.length], [[], end]);
  await assertRejects(() => groupCrashes(["/no/such/folder"]), InputError, "/no/such/folder: ");
});

Deno.test("a report is found after a huge line, and in a gzipped log", async () => {
  const log = new Blob([`${"x".repeat(5e6)}\n`, "step\n".repeat(1e5), pronyReport("n1", 1)]);
  const packed = await new Response(log.stream().pipeThrough(new CompressionStream("gzip")))
    .bytes();
  assertEquals((await group({ "job.log.gz": packed })).counts, [1]);
});

Deno.test("control characters in files and in their names are never printed", async () => {
  const hostile = "\x1b]0;x\x07\x9b2J\u202e\x7fz";
  const result = await group({
    [`a${hostile}.btr`]: pronyReport(hostile, 1, [`f${hostile} at a.ts:1`]),
    [`b\n${hostile}`]: "",
  });
  const json = crashGroupsAsJson(result);
  assert(/^[ -~\n]*$/.test(result.text + json));
  assertEquals(JSON.parse(json).groups[0].hosts, [hostile]);
});
