import { assertEquals, assertMatch, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import type { Dialect } from "../../../lib/mpi/trace/dialect.ts";
import { type Options, readFiles } from "./support.ts";

/** Reads lines of rank 0, in a trace of three ranks. */
function read(lines: string[], options?: Options) {
  const trace = `1 finalize\n2 finalize\n${lines.map((line) => `0 ${line}\n`).join("")}`;
  const { actions, warnings, dialect } = readFiles({ trace }, options);
  return { actions: actions[0], warnings, dialect };
}

function assertReads(meanings: Record<string, string>, dialect: Dialect = "current"): void {
  const actions = Object.values(meanings);
  assertEquals(read(Object.keys(meanings)), { actions, warnings: [], dialect });
}

Deno.test("every action is read in today's spelling", () => {
  assertReads({
    "init": "init",
    "compute 1.5e9": "compute 1500000000",
    "sleep .25 # a remark": "sleep 0.25",
    "send 1 7 2e4": "send 20000x1 to 1 tag 7",
    "Ssend 2 0 10.9 1": "Ssend 10x4 to 2 tag 0",
    "isend -333 2147483647 5000000000 27": "isend 5000000000x32 to -333 tag 2147483647",
    "recv -333 -444 3 3": "recv 3x2 from -555 tag -444",
    "irecv -555 1 -1": "irecv -1x1 from -555 tag 1",
    "recv 1 1 0": "recv 0x1 from 1 tag 1",
    "sendRecv 11 1 12 2 1 0": "sendRecv 11x4 to 1 12x8 from 2",
    "wait -333 0 -444": "wait -555 to 0 tag -444",
    "test 0 2 9": "test 0 to 2 tag 9",
    "waitall": "waitall",
    "waitAny 2": "waitAny",
    "barrier": "barrier",
    "bcast 5 2 14": "bcast 5x16 root 2",
    "bcast 5": "bcast 5x1 root 0",
    "reduce 5 1e3 1 0": "reduce 5x8 flops 1000 root 1",
    "allreduce 5 2 1": "allreduce 5x4 flops 2",
    "scan 5 2": "scan 5x1 flops 2",
    "exscan 5 0 0": "exscan 5x8 flops 0",
    "alltoall 4 8 0 1": "alltoall 4x8 8x4",
    "allgather 4 4": "allgather 4x1 4x1",
    "gather 4 8 2 0 1": "gather 4x8 8x4 root 2",
    "scatter 4 4 1": "scatter 4x1 4x1 root 1",
    "gatherv 5 5 6 7 1 0 1": "gatherv 5x8 5,6,7x4 root 1",
    "scatterv 5 6 7 5 2 0 1": "scatterv 5,6,7x8 5x4 root 2",
    "allgatherv 5 5 6 7 0 1": "allgatherv 5x8 5,6,7x4",
    "allgatherv 5 5 6 7 0 5 11": "allgatherv 5x1 5,6,7x1",
    "allgatherv 5 5 6 7 0 1 0 5 11": "allgatherv 5x8 5,6,7x4",
    "alltoallv 6 1 2 3 15 4 5 6 0 1": "alltoallv 1,2,3x8 4,5,6x4",
    "reducescatter 1 2 3 50 0": "reducescatter 1,2,3x8 flops 50",
    "finalize": "finalize",
  });
});

Deno.test("every action of 2018 is read in its spelling", () => {
  assertReads({
    "init 1": "init",
    "send 1 1000 1": "send 1000x4 to 1 tag 0",
    "Isend 1 1000": "isend 1000x8 to 1 tag 0",
    "recv 2 0": "recv -1x8 from 2 tag 0",
    "Irecv 2 10 14": "irecv 10x8 from 2 tag 0",
    "test": "test newest",
    "wait": "wait newest",
    "waitAll": "waitall",
    "allReduce 5 2 1": "allreduce 5x4 flops 2",
    "allToAll 4 4 2 2": "alltoall 4x1 4x1",
    "allGather 4 4": "allgather 4x8 4x8",
    "gatherV 5 5 6 7 1": "gatherv 5x8 5,6,7x8 root 1",
    "scatterV 5 6 7 5": "scatterv 5,6,7x8 5x8 root 0",
    "allGatherV 5 5 6 7": "allgatherv 5x8 5,6,7x8",
    "allToAllV 6 1 2 3 15 4 5 6": "alltoallv 1,2,3x8 4,5,6x8",
    "reduceScatter 1 2 3 50": "reducescatter 1,2,3x8 flops 50",
    "finalize": "finalize",
  }, "2018");
});

Deno.test("lines are read as SimGrid records them, with a receive count of 0 left out", () => {
  assertReads({
    "gather 9 1 1 -1 ": "gather 9x4 9x4 root 1",
    "gather 0 2 0 0 ": "gather 0x8 0x8 root 2",
    "gather 9 9 1 1 -1": "gather 9x4 9x0 root 1",
    "scatter 0 9 1 -1 1": "scatter 0x0 9x4 root 1",
    "allgather 0 1 1": "allgather 0x4 0x4",
    "alltoall 0 0 0": "alltoall 0x8 0x8",
  });
});

Deno.test("lines that cost nothing are passed over", () => {
  const lines = ["comm_size 3", "comm_dup", "location src/a.c 12", "barrier", "comm_split"];
  assertEquals(read(lines).actions, ["barrier"]);
});

Deno.test("a sign of 2018 at the very end decides how the first send is read", () => {
  const trace = `0 send 1 1000 1\n${"1 compute 1\n".repeat(20000)}1 wait\n`;
  assertEquals(readFiles({ trace }).actions[0], ["send 1000x4 to 1 tag 0"]);
});

Deno.test("a trace with no sign is current, unless it looks like one of 2018", () => {
  const lines = ["send 1 3 2", "send 1 1000000 0"];
  assertMatch(assertThrows(() => read(lines), InputError).message, /trace:4: .*--dialect 2018/);
  assertEquals(read([...lines, "send 1 0 7"]).dialect, "current");
  assertEquals(
    read(lines, { dialect: "current" }).actions,
    ["send 2x1 to 1 tag 3", "send 0x1 to 1 tag 1000000"],
  );
  assertEquals(read(lines, { dialect: "2018" }), {
    actions: ["send 3x1 to 1 tag 0", "send 1000000x8 to 1 tag 0"],
    warnings: [],
    dialect: "2018",
  });
});

Deno.test("signs that disagree are an error that names both, unless the dialect is given", () => {
  const lines = ["send 1 0 5 0", "Isend 1 9 5"];
  assertMatch(assertThrows(() => read(lines), InputError).message, /trace:4: .*2018.*trace:3 is/);
  assertEquals(read(lines, { dialect: "current" }).actions![1], "isend 5x1 to 1 tag 9");
  assertThrows(() => read(lines, { dialect: "2018" }), InputError, "PEER COUNT [TYPE]");
});

Deno.test("a faulty line is refused with its place, its cause and the fix", () => {
  const faults = {
    "": "The action is missing",
    "sned 1 0 5": 'Unknown action "sned", did you mean "send"?',
    "send2 1 0 5": 'Unknown action "send2"',
    "ibcast 9 1 1": 'Cannot replay "ibcast": a non-blocking collective',
    "ISsend 1 6 3 1": 'Cannot replay "ISsend"',
    "Win_fence": 'Cannot replay "Win_fence": one-sided',
    "compute": '"compute" cannot have 0 arguments: write RANK compute FLOPS',
    "send 1 0 5 0 0": '"send" cannot have 5 arguments',
    "wait 1": '"wait" cannot have 1 argument: write RANK wait SOURCE DESTINATION TAG',
    "alltoallv 2 1 1 2 1 1": '"alltoallv" cannot have 6 arguments',
    "waitall -1": 'The count of "waitall" cannot be -1',
    "compute -1": 'The amount of "compute" cannot be -1',
    "compute NaN": '"NaN" is not a finite number',
    "sleep 1e999": '"1e999" is not a finite number',
    "sleep 0x10": '"0x10" is not a finite number',
    "sleep 1,5": '"1,5" is not a finite number: write a decimal point',
    "send 3 0 5": 'The destination of "send" cannot be 3: give a rank from 0 to 2',
    "send -555 0 5": 'The destination of "send" cannot be -555',
    "recv 1.5 0 5": 'The source of "recv" cannot be 1.5',
    "send 1 -444 5": 'The tag of "send" cannot be -444',
    "send 1 4294967297 5 0": 'The tag of "send" cannot be 4294967297',
    "send 1 0 -5": 'The count of "send" cannot be -5',
    "send 1 0 1e20": 'The count of "send" cannot be 1000',
    "send 1 0 5 60": 'The datatype of "send" cannot be 60',
    "bcast 5 3": 'The root of "bcast" cannot be 3',
  };
  for (const [line, message] of Object.entries(faults)) {
    assertThrows(() => read([line]), InputError, `trace:3: ${message}`);
  }
});
