import { assertEquals, assertStringIncludes } from "@std/assert";
import { groupLogs, type Process, srunLine, WRITERS } from "./logs.ts";

const JOB: Process[] = [0, 1, 2].map((rank) => ({ rank, calls: "ab", isMoved: true }));
const [FIRST] = JOB as [Process];
const summaryOf = async (...log: string[]) => (await groupLogs({ log })).summary;
const banner = (who: string, fate: string) => [
  "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES",
  `=   ${who}`,
  `=   ${fate}`,
];

Deno.test("a process counts once, whichever tools tell of its death", async () => {
  const witnesses = [
    JOB.flatMap(WRITERS.python),
    JOB.flatMap(WRITERS.ucx),
    JOB.flatMap(WRITERS.openMpi),
    JOB.flatMap(WRITERS.prony),
    ["srun: error: CN0: tasks 0-1: Segmentation fault", srunLine(JOB[2]!)],
  ];
  const notice = "prterun noticed that process rank 1 with PID 701 on node cn0.site exited on\n" +
    "signal 11 (Segmentation fault).";
  const files = JOB.map((process) => [`${process.rank}.btr`, WRITERS.prony(process)]);
  for (let choice = 1; choice < 2 ** witnesses.length; choice++) {
    const log = witnesses.filter((_, index) => choice >> index & 1).flat();
    for (const others of [{}, Object.fromEntries(files)]) {
      const { groups, text } = await groupLogs({ "slurm-7.out": [...log, notice], ...others });
      assertEquals(groups.map(({ count }) => count), [3], `${choice}\n${text}`);
    }
  }
});

Deno.test("a job's stdout and stderr are joined, and two jobs are not", async () => {
  const stderr = WRITERS.gfortran(FIRST),
    stdout = banner("PID 700 RUNNING AT cn0", "EXIT CODE: 11");
  const counts = async (one: string, other: string) =>
    (await groupLogs({ [one]: stderr, [other]: stdout })).summary.sort();
  assertEquals(await counts("run.err", "run.out"), ["1 cn0 - 11 abm"]);
  assertEquals(await counts("run.e12", "run.o12"), ["1 cn0 - 11 abm"]);
  assertEquals(await counts("slurm-1.out", "slurm-2.out"), ["1 - - 11 abm", "1 cn0 - 11 -"]);
  const { summary } = await groupLogs({
    "old.btr": [...WRITERS.prony(FIRST), "job: 1"],
    "slurm-2.out": [srunLine(FIRST)],
  });
  assertEquals(summary, ["1 cn0 0 11 abm", "1 cn0 0 11 -"]);
});

Deno.test("a rank counts once for all its threads, and again in another step", async () => {
  const report = WRITERS.gfortran(FIRST).map((line) => `0: ${line}`), end = srunLine(FIRST);
  assertEquals(await summaryOf(...report, ...report, end), ["1 cn0 0 11 abm"]);
  assertEquals(await summaryOf(...report, end, ...report, end), ["2 cn0 0 11 abm"]);
  assertEquals(await summaryOf(...report, srunLine(FIRST, "Killed")), ["1 cn0 0 11 abm"]);
});

Deno.test("a process that was killed before its stack counts, and borrows none", async () => {
  for (const [format, write] of Object.entries(WRITERS)) {
    const cut = write(JOB[1]!).slice(0, ["prony", "sanitizer"].includes(format) ? 1 : 2);
    const { groups } = await groupLogs({ log: [...write(FIRST), ...cut] });
    assertEquals(
      groups.map(({ count, frames }) => [count, frames.length]),
      [[1, 3], [1, 0]],
      format,
    );
  }
});

Deno.test("a rank goes with a stack only if it can be no other's", async () => {
  const other = { rank: 1, calls: "cd" }, ends = [srunLine(FIRST), srunLine(other)];
  assertEquals(
    await summaryOf(...[FIRST, other].flatMap(WRITERS.gfortran), ...ends),
    ["1 cn0 - 11 abm", "1 cn0 - 11 cdm"],
  );
  assertEquals(
    await summaryOf(...WRITERS.gfortran(FIRST), ...ends),
    ["1 cn0 - 11 abm", "1 cn0 - 11 -"],
  );
});

Deno.test("an exit status is no crash, but tells where one was", async () => {
  const exit = (status: number) => srunLine(FIRST, `Exited with exit code ${status}`);
  assertEquals(await summaryOf(exit(1)), []);
  assertEquals(await summaryOf(exit(139)), ["1 cn0 0 11 -"]);
  assertEquals(await summaryOf(...WRITERS.intel(FIRST), exit(174)), ["1 cn0 0 11 abm"]);
});

Deno.test("a launcher's and a shell's notices are read, and the killed are not the earliest", async () => {
  const { summary, groups } = await groupLogs({
    log: [
      ...banner("RANK 0 PID 5 RUNNING AT cn0", "KILLED BY SIGNAL: 9 (Killed)"),
      ...banner("RANK 1 PID 6 RUNNING AT cn0", "KILLED BY SIGNAL: 9 (Killed)"),
      ...banner("RANK 2 PID 7 RUNNING AT cn1", "KILLED BY SIGNAL: 8 (Floating point exception)"),
      "/var/spool/slurm_script: line 9:  8156 Bus error               (core dumped) ./post",
      "/var/spool/slurm_script: line 8:  8150 Killed                  srun ./wave",
    ],
  });
  assertEquals(summary.toSorted(), ["1 - - 7 -", "1 cn1 2 8 -", "2 cn0 0-1 9 -"]);
  assertEquals(groups[0]!.isEarliest, false);
});

Deno.test("glibc's complaints are read, and a program's talk of such things is not", async () => {
  const complaints = [
    "malloc(): corrupted top size",
    "realloc(): invalid next size",
    "munmap_chunk(): invalid pointer",
    "double free or corruption (!prev)",
    "corrupted size vs. prev_size",
    "*** stack smashing detected ***: terminated",
    "wave: halo.c:88: swap: Assertion `n > 0' failed.",
    "terminate called after throwing an instance of 'std::bad_alloc'",
  ];
  const { groups } = await groupLogs({ log: [...complaints, "free(): 12 calls", "corrupt: no"] });
  assertEquals(groups.map(({ count, signal }) => [count, signal]), complaints.map(() => [1, 6]));
});

Deno.test("Python's stack is that of the thread that died", async () => {
  const [heading, , current, ...frames] = WRITERS.python(FIRST);
  const other = [
    "Thread 0x7f [idle] (most recent call first):",
    '  File "t.py", line 1 in wait',
    "",
  ];
  assertEquals(
    await summaryOf(heading!, "", ...other, current!, ...frames, "", ...other),
    ["1 - - 11 abm"],
  );
});

Deno.test("Intel Fortran's warnings are no deaths", async () => {
  const [, ...traceback] = WRITERS.intel({ rank: 0, calls: "cd" });
  const warning = "forrtl: warning (406): fort: (1): An array temporary was created";
  assertEquals(await summaryOf(warning, ...traceback, ...WRITERS.intel(FIRST)), ["1 - - 11 abm"]);
});

const OOM_KILLS = [
  "slurmstepd: error: Detected 2 oom-kill event(s) in step 7.0 cgroup.",
  "slurmstepd-cn0: error: Detected 2 oom-kill event(s) in StepId=7.0. Some of your processes may",
  "0: slurmstepd: error: Detected 2 oom_kill events in StepId=7.0. Some of the step tasks have",
  "[2026-06-22T17:02:09.050] error: Detected 2 oom_kill events in StepId=7.batch. Some of the",
];

Deno.test("an out-of-memory kill counts once, in each of Slurm's wordings", async () => {
  const cases = [
    [[], "2 - - 9 -"],
    [["srun: error: cn0: tasks 4,6: Out Of Memory"], "2 cn0 4,6 9 -"],
    [
      ["mpirun noticed that process rank 4 with PID 0 on node cn0 exited on signal 9"],
      "2 cn0 4 9 -",
    ],
    [["srun: error: cn0: tasks 0-3: Killed"], "4 cn0 0-3 9 -"],
  ] as const;
  for (const line of OOM_KILLS) {
    for (const [others, expected] of cases) {
      const { summary, text } = await groupLogs({ log: [line, ...others] });
      assertEquals(summary, [expected]);
      assertStringIncludes(text, `${expected[0] === "4" ? "2 of them" : "died:"} killed for lack`);
    }
  }
  const { text } = await groupLogs({
    log: [
      "slurmstepd: error: Job 7 exceeded memory limit (2052 > 1024), being killed",
      "slurmstepd: error: Exceeded job memory limit",
      "slurmstepd: error: *** JOB 7 ON cn0 CANCELLED AT 2017-01-02T03:04:05 ***",
    ],
  });
  assertStringIncludes(text, "A job died: killed for lack of memory");
});

Deno.test("a time limit is named, for the job or for the processes that it ended", async () => {
  for (const start of ["slurmstepd: error:", "slurmd[cn0]:", "[2026-06-22T17:02:09.050] error:"]) {
    const lines = ["STEP 7.0", "JOB 7"].map((what) =>
      `${start} *** ${what} ON cn0 CANCELLED AT 2026-06-22T17:02:09 DUE TO TIME LIMIT ***`
    );
    const alone = await groupLogs({ log: lines });
    assertEquals(alone.summary, ["0 cn0 - - -"]);
    assertStringIncludes(alone.text, "A job on cn0 died: ended by Slurm at its time limit");
    const told = await groupLogs({ log: [...lines, "srun: error: cn0: tasks 0-3: Terminated"] });
    assertEquals(told.summary, ["4 cn0 0-3 15 -"]);
    assertStringIncludes(told.text, "died: ended by Slurm at its time limit");
  }
});
