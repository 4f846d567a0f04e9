import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { Random } from "../../support/random.ts";
import { callsIn, groupLogs, type Process, srunLine, WRITERS } from "./logs.ts";

const LABELS: Record<string, (rank: number) => string> = {
  "srun --label": (rank) => `${`${rank}`.padStart(2)}: `,
  "Open MPI 4": (rank) => `[1,${rank}]<stderr>:`,
  "Open MPI 4 with times": (rank) => `Sun Jan 28 12:09:59 2018[1,${rank}]<stderr>:`,
  "Open MPI 5": (rank) => `[1,${rank}]<stderr>: `,
  "Open MPI 5 in full": (rank) => `[prterun-cn0-55@1,${rank}][cn0:70]<stderr>: `,
  "Hydra": (rank) => `[${rank}] `,
};

const STRAY = "step 12 done";

/** Mixes the lists in runs of up to `longestRun` lines, and keeps the order of each. */
function mix(random: Random, lists: string[][], longestRun: number): string[] {
  const mixed: string[] = [], left = lists.map((list) => [...list]);
  while (left.length > 0) {
    const index = random.integer(0, left.length - 1);
    mixed.push(...left[index]!.splice(0, random.integer(1, longestRun)));
    if (left[index]!.length === 0) left.splice(index, 1);
    if (random.chance(0.1)) mixed.push(STRAY);
  }
  return mixed;
}

const ranksWith = (stacks: string[], isMoved = true): Process[] =>
  stacks.map((calls, rank) => ({ rank, calls, isMoved }));

for (const [format, write] of Object.entries(WRITERS)) {
  Deno.test(`${format}: labelled lines give each rank its own stack`, async () => {
    const random = new Random(1), job = ranksWith(["ab", "ab", "cb", "ab"]);
    for (const [name, label] of Object.entries(LABELS)) {
      const lists = job.map((rank) => write(rank).map((line) => label(rank.rank) + line));
      const { summary } = await groupLogs({
        log: [...mix(random, lists, 2), ...job.map((rank) => srunLine(rank))],
      });
      assertEquals(summary, ["3 cn[0-1] 0-1,3 11 abm", "1 cn1 2 11 cbm"], name);
    }
  });

  Deno.test(`${format}: stacks that follow each other need no labels`, async () => {
    const log = ranksWith(["ab", "cdb", "ab", "e"], false).flatMap(write);
    const { groups } = await groupLogs({ log });
    assertEquals(
      groups.map(({ count, frames, isMixed }) => [count, callsIn(frames), isMixed]),
      [[2, "abm", false], [1, "cdbm", false], [1, "em", false]],
    );
  });

  Deno.test(`${format}: however lines are mixed, all count and no stack is invented`, async () => {
    for (let seed = 0; seed < 150; seed++) {
      const random = new Random(seed), kinds = ["ab", "cb", "ad", "cde", "f", "aab"];
      const stacks = Array.from({ length: random.integer(2, 5) }, () => random.pick(kinds));
      const job = ranksWith(stacks, seed % 2 === 0);
      const log = mix(random, job.map(write), random.pick([1, 4, 20]));
      if (seed % 3 === 0) log.push(...job.map((rank) => srunLine(rank)));
      const { groups, text } = await groupLogs({ log });
      const story = `seed ${seed}\n${log.join("\n")}\n${text}`;
      assertEquals(groups.reduce((sum, { count }) => sum + count, 0), job.length, story);
      for (const { count, frames, isMixed, ranks, first } of groups) {
        const calls = callsIn(frames);
        const owners = job.filter((process) =>
          isMixed ? `${process.calls}m`.startsWith(calls) : `${process.calls}m` === calls
        ).map(({ rank }) => rank);
        assert(count <= owners.length, story);
        assert(ranks.every((rank) => owners.includes(rank)), story);
        assert(first.pid === undefined || owners.includes(first.pid - 700), story);
        if (isMixed) assertStringIncludes(text, "cannot be told apart");
      }
    }
  });
}

for (const format of ["gfortran", "intel", "python", "ucx", "openMpi", "psm2"] as const) {
  Deno.test(`${format}: ranks that die in one place need no labels`, async () => {
    for (let seed = 0; seed < 20; seed++) {
      const job = ranksWith(Array(seed === 0 ? 1500 : 6).fill("ab"), seed % 2 === 0);
      const lines = mix(new Random(seed), job.map(WRITERS[format]), 3);
      const { groups, text } = await groupLogs({ log: lines });
      assertEquals(
        groups.map(({ count, frames, isMixed }) => [count, callsIn(frames), isMixed]),
        [[job.length, "abm", false]],
        `seed ${seed}\n${text}`,
      );
    }
  });
}

Deno.test("addresses tell apart the mixed stacks of programs that were moved", async () => {
  for (const write of [WRITERS.psm2, WRITERS.gfortran]) {
    const [one, other] = ranksWith(["ab", "cd"]).map(write);
    const log = one!.flatMap((line, index) => [line, other![index]!]);
    const { groups } = await groupLogs({ log });
    assertEquals(groups.map(({ frames }) => callsIn(frames)).sort(), ["abm", "cdm"]);
  }
});

Deno.test("a line that a rank wrote in pieces is put together again", async () => {
  for (const label of [LABELS["Open MPI 4"]!, LABELS["Hydra"]!]) {
    const lists = ranksWith(["ab", "cd"]).map((process) =>
      WRITERS.python(process).flatMap((line) => `${line}\n`.split(/(?<=: |"|line )/))
        .map((piece) => label(process.rank) + piece)
    );
    const { summary } = await groupLogs({
      log: [mix(new Random(2), lists, 2).filter((piece) => piece !== STRAY).join("")],
    });
    assertEquals(summary.sort(), ["1 - 0 11 abm", "1 - 1 11 cdm"]);
  }
});

Deno.test("a report is read after a progress bar, and with any line ends and spaces", async () => {
  const text = WRITERS.python({ rank: 3, calls: "ab" }).map((line) => `3: ${line}`).join("\n");
  const forms = [
    text.replace("3: ", "3: 10%\r20%\r"),
    text.replaceAll("\n", "\r\n"),
    text.replaceAll("\n", "\r"),
    text.replaceAll(" ", "\u00a0"),
  ];
  for (const form of forms) {
    assertEquals((await groupLogs({ log: [form] })).summary, ["1 - 3 11 abm"]);
  }
});

Deno.test("mpirun's own message may cut a rank's line, and its end a heading", async () => {
  const lines = WRITERS.python({ rank: 0, calls: "ab" }).map((line) => `[1,0]<stderr>:${line}`);
  const { summary } = await groupLogs({
    log: [
      lines.join("\n").replace("File ", `File ${"-".repeat(74)}\nPrimary job\n[1,0]<stderr>:`),
      "[1,1]<stderr>:Fatal Python error: [1,2]<stderr>:step 3",
    ],
  });
  assertEquals(summary.sort(), ["1 - 0 11 abm", "1 - 1 - -"]);
});

Deno.test("Open MPI's frames are torn from their numbers, and no stack is invented", async () => {
  let wholeCount = 0;
  for (let seed = 0; seed < 100; seed++) {
    const job = ranksWith(["ab", "cd", "ef"], seed % 2 === 0);
    const lists = job.map((process) =>
      WRITERS.openMpi(process).flatMap((line) => `${line}\n`.split(/(?<=\[ \d\] )/))
    );
    const log = mix(new Random(seed), lists, 12).filter((piece) => piece !== STRAY).join("");
    const { groups, text } = await groupLogs({ log: [log] });
    assertEquals(groups.reduce((sum, { count }) => sum + count, 0), job.length);
    for (const { first, frames, isMixed } of groups) {
      const truth = `${job[first.pid! - 700]!.calls}m`, calls = callsIn(frames);
      assert(isMixed ? truth.startsWith(calls) : truth === calls, `${log}${text}`);
      if (!isMixed) wholeCount++;
    }
  }
  assert(wholeCount > 100, `only ${wholeCount} of 300 stacks are whole`);
});

Deno.test("lines that two processes tore apart give no stack", async () => {
  const { summary, groups } = await groupLogs({
    python: [
      "Fatal Python error: Fatal Python error: Segmentation faultSegmentation fault\n\n\n",
      "Current thread 0xCurrent thread 0x7f17f2 (most recent call first):",
      " (most recent call first):",
      '  File "a.py  File "", line 3b.py in ", line 9f',
    ],
    "open-mpi": [
      ...[1, 2].map((pid) => `[cn0:${pid}] *** Process received signal ***`),
      ...[1, 2].map((pid) => `[cn0:${pid}] Signal: Bus error (7)`),
      "[cn0:1] [ 0] [cn0:2] [ 0] ./gone(a+0x1)[0x401]",
      "./gone(b+0x1)[0x402]",
    ],
  });
  assertEquals(summary.sort(), ["2 - - 11 -", "2 cn0 - 7 -"]);
  assert(groups.every(({ isMixed }) => isMixed));
});
