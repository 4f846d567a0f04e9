import { assertEquals, assertThrows } from "@std/assert";
import { InputError, replay, VerdictError } from "../../../lib/mod.ts";
import { runsOf } from "../../../lib/mpi/group.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";

/** Ranks 0 to 3. `|` separates the lines. */
function finishesOf(lines) {
  using folder = new TemporaryFolder();
  const text = `0 init|1 init|2 init|3 init|${lines}`.replaceAll("|", "\n");
  const platform = inProject("fixtures/examples/flat.xml"), trace = folder.write("t", text);
  return replay({ platform, trace, onWarning() {} }).ranks.map(({ finish }) => finish);
}

Deno.test("a communicator is written as runs of ranks", () => {
  assertEquals(runsOf(Int32Array.of(0, 2, 4, 9, 8, 1)).join(" "), "0 3 2 9 2 -1 1 1 1");
});

Deno.test("a collective on a communicator involves its members only, in their order", () => {
  const gather = (rank) =>
    `${rank} prony_comm 7 3 2 -2|${rank} prony_use 7|${rank} gatherv 1e6 1e6 1e6 0`;
  const sent = finishesOf("1 send 3 0 1e6 6|3 recv 1 0 1e6 6");
  assertEquals(finishesOf(`${gather(1)}|${gather(3)}`), sent);
});

Deno.test("a message does not match a receive on another communicator", () => {
  const lines = "0 prony_comm 1 0 4 1|0 prony_use 1|0 send 1 0 8 6|1 recv 0 0 8 6";
  assertThrows(() => finishesOf(lines), VerdictError, "deadlock");
});

Deno.test("a faulty line about communicators is refused with its cause", () => {
  const pair = "0 prony_comm 1 0 2 1|0 prony_use 1";
  const refusals = [
    ["0 prony_comm 1 0 2", "cannot have 3 arguments"],
    ["0 prony_comm 0 0 2 1", "cannot be numbered 0"],
    ["0 prony_comm 1 2 3 1", "Cannot take 3 ranks from 2"],
    ["0 prony_comm 1 0 2 0", "has a rank twice"],
    [`${pair}|1 prony_comm 1 1 2 1`, "has other ranks at"],
    [`${pair}|2 prony_use 1`, "Rank 2 is in no communicator 1"],
    [`${pair}|0 send 3 0 8 6`, "Rank 3 is not in communicator 1"],
    [`${pair}|0 bcast 8 2`, "give a rank from 0 to 1"],
  ];
  for (const [lines, cause] of refusals) assertThrows(() => finishesOf(lines), InputError, cause);
});
