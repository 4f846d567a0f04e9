/** Traces that have lost something. The times are worked out on the slow cluster. */

import { assert, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { InputError, VerdictError } from "../../../lib/base/errors.ts";
import { Random } from "../../support/random.ts";
import { assertFinishes, LARGE, replayRanks, SMALL } from "../slow_cluster.ts";
import { readFiles } from "./support.ts";

function finishes(ranks: readonly string[], ...assume: string[]): number[] {
  return replayRanks(ranks, [], { assume }).ranks.map(({ finish }) => Number(finish.toFixed(9)));
}

function assertStops(ranks: readonly string[], line: number, flag: string): void {
  const { message } = assertThrows(() => replayRanks(ranks), InputError, `trace.txt:${line}: `);
  assertStringIncludes(message, flag);
}

/** Its message of tag 9 is received at 2 + 10 + 2 at the earliest. */
const SLOW_ECHO = `recv 0 0 ${SMALL}; sleep 10; send 0 9 ${SMALL}`;
const POSTS = `irecv 1 9 ${SMALL}; isend 1 0 ${SMALL}`;

Deno.test("waitall N leaves out what a later wait or test names, whatever null requests N counts", () => {
  for (const count of [1, 2, 5]) {
    assertFinishes([`${POSTS}; waitall ${count}; sleep 10; wait 1 0 9`, SLOW_ECHO], [14, 12]);
    assertFinishes([`${POSTS}; waitall ${count}; sleep 20; test 1 0 9`, SLOW_ECHO], [20.0001, 12]);
  }
  assertFinishes([`${POSTS}; waitall; sleep 10; wait 1 0 9`, SLOW_ECHO], [24, 12]);
});

Deno.test("a later wait means the latest request of its name", () => {
  const again = `irecv 1 9 ${SMALL}; wait 1 0 9`, twice = `${SLOW_ECHO}; send 0 9 ${SMALL}`;
  assertFinishes([`${POSTS}; waitall 2; sleep 10; ${again}`, twice], [26, 12]);
});

Deno.test("waitAny N leaves out what a later wait names", () => {
  const first = `irecv 1 9 ${SMALL}; irecv 2 0 ${SMALL}; waitAny 1; sleep 10; wait 1 0 9`;
  assertFinishes([first, `send 0 9 ${SMALL}`, `sleep 10; send 0 0 ${SMALL}`], [22, 0, 10]);
});

Deno.test("a tested request is left to the wait that has room for it", () => {
  const first = `${POSTS}; test 1 0 9; waitall 1; sleep 10; waitall 1`;
  assertFinishes([first, SLOW_ECHO], [14, 12]);
});

Deno.test("a wait that could mean several sets of requests stops, until --assume says which", () => {
  for (const name of ["waitall", "waitAny"]) {
    const ranks = [`${POSTS}; ${name} 1; sleep 10; waitall 1`, SLOW_ECHO];
    assertStops(ranks, 3, '"assume" requests:oldest');
    assertEquals(finishes(ranks, "requests:oldest"), [24, 12]);
    assertEquals(finishes(ranks, "requests:newest"), [14, 12]);
    assertEquals(finishes(ranks, "requests:all"), [name === "waitall" ? 24 : 14, 12]);
  }
  assertFinishes([`${POSTS}; waitall 1; waitall 1; sleep 10`, SLOW_ECHO], [24, 12]);
});

Deno.test("a sendRecv takes the tags of the plain calls that it meets", () => {
  const exchange = `sendRecv ${LARGE} 1 ${LARGE} 1`;
  assertFinishes([exchange, `recv 0 5 ${LARGE}; send 0 6 ${LARGE}`], [8, 8]);
  assertFinishes([exchange, `recv -333 5 ${LARGE}; send 0 6 ${LARGE}`], [8, 8]);
  assertFinishes([`sendRecv ${LARGE} 1 ${LARGE} -333`, `recv 0 5 ${LARGE}; send 0 6 ${LARGE}`], [
    8,
    8,
  ]);
});

/** A program that cannot deadlock, as SimGrid records it and with all its tags. */
function randomExchanges(random: Random): { recorded: string[]; whole: string[] } {
  const ranks = [0, 1, 2],
    recorded = ranks.map(() => ["sleep 0"]),
    whole = structuredClone(recorded);
  const both = (rank: number, ...lines: string[]) => {
    recorded[rank]!.push(...lines);
    whole[rank]!.push(...lines);
  };
  const late: (() => void)[] = [];
  let size = LARGE;
  for (let step = 0; step < 8; step++) {
    const one = random.pick(ranks), other = (one + random.integer(1, 2)) % 3;
    both(random.pick(ranks), `sleep ${random.integer(1, 9)}`);
    if (random.chance(0.3)) {
      // It is under way across later exchanges, which MPI allows only with a tag of its own.
      const rest = `${10 + step} ${size += 100}`, name = `wait ${one} ${other} ${10 + step}`;
      const isSentFirst = random.chance(0.5);
      if (isSentFirst) both(one, `isend ${other} ${rest}`);
      else both(other, `irecv ${one} ${rest}`);
      late.push(() => {
        both(one, isSentFirst ? name : `send ${other} ${rest}`);
        both(other, isSentFirst ? `recv ${one} ${rest}` : name);
      });
      continue;
    }
    const there = [random.integer(0, 2), size += 100], back = [random.integer(0, 2), size += 100];
    for (
      const [rank, peer, out, into] of [[one, other, there, back], [
        other,
        one,
        back,
        there,
      ]] as const
    ) {
      const send = `send ${peer} ${out.join(" ")}`, receive = `recv ${peer} ${into.join(" ")}`;
      if (rank === other && random.chance(0.5)) {
        both(rank, ...random.chance(0.5) ? [send, receive] : [receive, send]);
        continue;
      }
      recorded[rank]!.push(`sendRecv ${out[1]} ${peer} ${into[1]} ${peer}`);
      const waits = [`wait ${rank} ${peer} ${out[0]}`, `wait ${peer} ${rank} ${into[0]}`];
      whole[rank]!.push(`i${send}`, `i${receive}`, ...waits);
    }
  }
  for (const finish of late) finish();
  const joined = (lines: string[][]) => lines.map((own) => own.join(";"));
  return { recorded: joined(recorded), whole: joined(whole) };
}

Deno.test("exchanges without their tags take as long as with them", () => {
  for (let seed = 1; seed <= 150; seed++) {
    const { recorded, whole } = randomExchanges(new Random(seed));
    assertEquals(finishes(recorded), finishes(whole), `seed ${seed}: ${recorded.join("\n")}`);
  }
});

Deno.test("two exchanges do not take a pending message of tag 0 and another size", () => {
  const exchange = (peer: number) => `sendRecv ${SMALL} ${peer} ${SMALL} ${peer}`;
  const ranks = [
    `isend 1 0 ${LARGE}; ${exchange(1)}; wait 0 1 0`,
    `${exchange(0)}; recv 0 0 ${LARGE}`,
  ];
  assertFinishes(ranks, [6, 6]);
});

Deno.test("a derived type stops the run only where the time depends on its size", () => {
  const ranks = ["send 1 0 373 -1", "recv 0 0 373 -1"];
  assertStops(ranks, 1, '"assume" derived-bytes:N');
  assertEquals(finishes(ranks, "derived-bytes:8"), [4, 4]);
  assertFinishes([`send 1 0 ${LARGE} 6; send -333 0 5 -1`, "recv 0 0 1 -1"], [4, 4]);
  assertStops(["bcast 5 0 -1", "bcast 5 0 -1"], 1, '"assume" derived-bytes:N');
});

Deno.test("the known type of a collective tells the size of its derived one", () => {
  const trace = "0 allgather 10 2 0 -1\n0 gatherv 10 5 7 0 0 -1\n0 scatter 2 10 0 -1 1\n" +
    "1 scatter 2 10 0 -1 1";
  assertEquals(readFiles({ trace }).actions, [
    ["allgather 10x8 2x40", "gatherv 10x8 5,7x16 root 0", "scatter 2x20 10x4 root 0"],
    ["scatter 2x0 10x4 root 0"],
  ]);
});

Deno.test("MPI_Reduce_scatter_block has one zero for each element of a block", () => {
  const read = (line: string, ...assume: string[]) =>
    readFiles({ trace: `0 reducescatter ${line}\n1 init` }, { assume }).actions[0];
  assertEquals(read("0 0 0 0 0 1"), ["reducescatter 5,5x4 flops 0"]);
  assertThrows(() => read("0 0 0 1"), InputError, "--assume reducescatter:empty");
  assertEquals(read("0 0 0 1", "reducescatter:block"), ["reducescatter 3,3x4 flops 0"]);
  assertEquals(read("0 0 0 1", "reducescatter:empty"), ["reducescatter 0,0x4 flops 0"]);
});

Deno.test("a collective after comm_split stops at that line, unless its ranks are declared", () => {
  const ranks = ["sleep 1; comm_split 0; barrier", "sleep 2; comm_split 1; barrier"];
  assertStops(ranks, 2, '"assume" collectives:world');
  assertEquals(
    finishes(ranks, "collectives:world"),
    finishes(["sleep 1; barrier", "sleep 2; barrier"]),
  );
  const alone = (rank: number) =>
    `comm_split; prony_comm ${rank + 1} ${rank} 1 1; prony_use ${rank + 1}; barrier`;
  assertFinishes([alone(0), `sleep 2; ${alone(1)}`], [0, 2]);
  assertFinishes(["comm_split; sleep 1", "comm_split; sleep 2"], [1, 2]);
});

Deno.test("the note on communicators is only for collectives that no line places", () => {
  const notesOf = (actions: string) => replayRanks([actions, actions]).notes;
  assertStringIncludes(notesOf("barrier")![0]!, "span all ranks");
  assertEquals(notesOf("sleep 1"), undefined);
  assertEquals(notesOf("prony_comm 1 0 2 1; barrier"), undefined);
});

Deno.test("a recording that ends before finalize stops at its last line", () => {
  const ranks = ["init; compute 1; compute 2", "init; compute 9; finalize"];
  assertStops(ranks, 3, '"assume" trace:complete');
  assertEquals(finishes(ranks, "trace:complete"), [3, 9]);
  assertFinishes(["init; compute 1", "init; compute 9"], [1, 9]);
  const listed = { list: "a\nb\n", a: "0 init\n0 compute 1\n", b: "1 init\n1 compute 9\n" };
  assertThrows(() => readFiles(listed), InputError, "a:2: Rank 0 ends here");
  for (const first of ["0 init\n", ""]) {
    const [one, other] = ["17.25_rank-1.txt", "17.26_rank-2.txt"];
    const files = { list: `${one}\n${other}\n`, [one]: first, [other]: "1 init\n" };
    assertThrows(() => readFiles(files), InputError, `${one}:1: Rank 0 ends here`);
  }
});

Deno.test("a recorded irecv that no line completes stops the run", () => {
  const name = "17.25_rank-1.txt";
  const filesWith = (ending: string) => ({
    list: `${name}\nother\n`,
    [name]: `0 init\n0 irecv 1 0 5 0\n0 isend 1 0 5 0\n0 ${ending}\n0 finalize\n`,
    other: "1 sleep 1\n",
  });
  assertThrows(() => readFiles(filesWith("sleep 1")), InputError, `${name}:2: No line waits`);
  assertEquals(readFiles(filesWith("sleep 1"), { assume: ["trace:complete"] }).lines[0]!.length, 5);
  assertEquals(readFiles(filesWith("test 1 0 0")).lines[0]!.length, 5);
});

Deno.test("a deadlock names what a recording may have lost, and only that", () => {
  const reportOf = (...ranks: string[]) =>
    assertThrows(() => replayRanks(ranks), VerdictError).message;
  const cancelled = reportOf("irecv -333 0 1; wait -333 0 0", "sleep 1");
  assertStringIncludes(cancelled, "MPI_Cancel");
  assertStringIncludes(cancelled, "MPI_Irecv from MPI_PROC_NULL");
  assertStringIncludes(reportOf("sendRecv 1 1 1 1", "sleep 1"), "MPI_PROC_NULL on one side");
  assert(!reportOf(`send 1 0 ${LARGE}`, `send 0 0 ${LARGE}`).includes("recording"));
});

Deno.test("an unknown assumption is refused, with the known ones", () => {
  assertThrows(() => finishes(["sleep 1"], "requests:some"), InputError, "requests:oldest");
});
