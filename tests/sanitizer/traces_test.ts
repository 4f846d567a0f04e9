import { assertEquals, assertMatch, assertStringIncludes, assertThrows } from "@std/assert";
import { InputError, VerdictError } from "../../lib/mod.ts";
import { replayRanks } from "../mpi/slow_cluster.ts";

const THOROUGH = { sanitize: true };

function reportOf(ranks: string[], sanitizing = {}): string {
  return assertThrows(() => replayRanks(ranks, [], sanitizing), VerdictError).message;
}

/** `wrong` and `right` are the last rank's actions, which come after those of `others`. */
const CASES = [
  // name, what the report says, whether it needs --sanitize, others, wrong, right
  ["truncation", "99 bytes truncates", false, ["send 1 0 100"], "recv 0 0 99", "recv 0 0 101"],
  ["collective-mismatch", "in kind", false, ["bcast 8 0"], "scatter 8 8 0", "bcast 8 0"],
  ["collective-mismatch", "in root", false, ["bcast 8 0"], "bcast 8 1", "bcast 8 0"],
  ["collective-mismatch", "finishes without", false, ["bcast 8 0"], "sleep 1", "bcast 8 0"],
  ["collective-mismatch", "without calling", false, ["sleep 1; bcast 8 0"], "init", "bcast 8 0"],
  // 8 doubles are 64 bytes, and so are 16 ints.
  ["collective-mismatch", "64 bytes", false, ["bcast 8 0 0"], "bcast 8 0 1", "bcast 16 0 1"],
  ["collective-mismatch", "counts 9", false, ["allreduce 8 0"], "allreduce 9 0", "allreduce 8 0"],
  ["collective-mismatch", "counts 7", false, ["gather 0 8 0"], "gather 7 8 0", "gather 8 99 0"],
  ["collective-mismatch", "counts 7", false, ["scatter 8 0 0"], "scatter 8 7 0", "scatter 99 8 0"],
  ["collective-mismatch", "counts 4", false, ["alltoall 4 6"], "alltoall 4 6", "alltoall 6 4"],
  [
    "collective-mismatch",
    "counts 6",
    true,
    ["gatherv 1 0 5 0"],
    "gatherv 6 0 0 0",
    "gatherv 5 9 9 0",
  ],
  [
    "collective-mismatch",
    "counts 6",
    true,
    ["scatterv 0 5 1 0"],
    "scatterv 0 0 6 0",
    "scatterv 9 9 5 0",
  ],
  [
    "collective-mismatch",
    "rank 0 counts 3",
    true,
    ["allgatherv 3 3 5"],
    "allgatherv 5 4 5",
    "allgatherv 5 3 5",
  ],
  [
    "collective-mismatch",
    "rank 0 counts 2 bytes where rank 2 counts 3",
    true,
    ["alltoallv 3 0 1 2 8 0 3 5", "alltoallv 7 3 0 4 7 1 0 6"],
    "alltoallv 11 5 6 0 7 3 4 0",
    "alltoallv 999 5 6 0 999 2 4 0",
  ],
  [
    "collective-mismatch",
    "in size",
    true,
    ["reducescatter 3 5 0"],
    "reducescatter 3 6 0",
    "reducescatter 3 5 0",
  ],
  [
    "double-wait",
    "waits again",
    true,
    ["send 1 7 8"],
    "irecv 0 7 8; wait 0 1 7; wait 0 1 7",
    "irecv 0 7 8; sleep 9; test 0 1 7; test 0 1 7; wait 0 1 7",
  ],
  [
    "double-wait",
    "previously waited",
    true,
    ["Isend 1 8; wait"],
    "Irecv 0 8; wait; wait",
    "Irecv 0 8; wait",
  ],
  [
    "use-after-completion",
    "tests its request",
    true,
    ["send 1 7 8"],
    "irecv 0 7 8; wait 0 1 7; test 0 1 7",
    "irecv 0 7 8; sleep 9; test 0 1 7; wait 0 1 7",
  ],
];

for (const [name, words, isCostly, others, wrong, right] of CASES) {
  Deno.test(`"${wrong}" after "${others[0]}" is a ${name}, and "${right}" is clean`, () => {
    const report = reportOf([...others, wrong], { sanitize: isCostly });
    assertMatch(report, new RegExp(`^SUMMARY: PronySanitizer: ${name} trace.txt:\\d`, "m"));
    assertStringIncludes(report, words);
    assertEquals(replayRanks([...others, right], [], THOROUGH).warnings, []);
  });
}

Deno.test("a second wait is shown with the first, and with the line that made the request", () => {
  // 984 bytes take 2 s.
  const ranks = ["send 1 7 984", "sleep 1; irecv 0 7 984; wait 0 1 7; wait 0 1 7"];
  assertEquals(reportOf(ranks, THOROUGH).split("\n").slice(4, -3), [
    "  rank 1 waits again for its request to receive from rank 0 with tag 7 (on n1 at 3.000000000 s):",
    "    #0 wait trace.txt:5",
    "",
    "  rank 1 previously waited for it (on n1 at 1.000000000 s):",
    "    #0 wait trace.txt:4",
    "",
    "  rank 1 created the request (on n1 at 1.000000000 s):",
    "    #0 irecv trace.txt:3",
  ]);
});

Deno.test("a truncation shows both ends, each at the time of its call", () => {
  assertEquals(
    reportOf(["sleep 2; send 1 0 100", "sleep 1; recv 0 0 9"]).split("\n").slice(4, -3),
    [
      "  rank 1 has room for 9 bytes to receive from rank 0 with tag 0 (on n1 at 1.000000000 s):",
      "    #0 recv trace.txt:4",
      "",
      "  rank 0 sent the message of 100 bytes (on n0 at 2.000000000 s):",
      "    #0 send trace.txt:2",
    ],
  );
});

Deno.test("sizes are compared between later ranks too", () => {
  const report = reportOf(["alltoall 4 6", "alltoall 6 4", "alltoall 6 4"]);
  assertStringIncludes(report, "rank 1 counts 6 bytes where rank 2 counts 4");
});

Deno.test("what a recorded program may well have done raises no alarm", () => {
  for (
    const ranks of [
      // Its waitall took only some of the requests.
      ["isend 1 1 8; isend 1 2 8; waitall 1; wait 0 1 2", "recv 0 1 8; recv 0 2 8"],
      // The wait names the sender that a receive from any rank got.
      ["irecv 1 1 8; wait 1 0 1; irecv -555 1 8; wait 1 0 1", "send 0 1 8; send 0 1 8"],
      // A derived type has no recorded size.
      ["send 1 0 8 0; bcast 8 0 0", "recv 0 0 1 -1; bcast 1 0 -1"],
    ]
  ) {
    const { warnings } = replayRanks(ranks, [], { ...THOROUGH, assume: ["derived-bytes:64"] });
    assertEquals(warnings, []);
  }
});

Deno.test("a suppressed finding lets the run end, and hides no other", () => {
  const ranks = ["send 1 0 984", "recv 0 0 9"];
  assertEquals(replayRanks(ranks, [], { suppress: ["truncation"] }).makespan, 2);
  assertStringIncludes(reportOf(ranks, { suppress: ["collective-mismatch"] }), "truncation");
});

Deno.test("a mistyped name gets a suggestion, and a deadlock cannot be suppressed", () => {
  const suppressing = (name) => () => replayRanks(["init"], [], { suppress: [name] });
  assertThrows(suppressing("truncaton"), InputError, 'did you mean "truncation"?');
  assertThrows(suppressing("deadlock"), InputError, "no run can go on");
});
