/** Files that the first release wrote. Every later one must still read them. */

import { assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { readInputBytes } from "../../lib/base/io/input.ts";
import { readRecording } from "../../lib/inspect/recording.ts";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

const RECORDING = inProject("fixtures/diagnostics/format-1.rec.gz");
const START = "event 6 at 0 s: job w0!1 starts on 0-3";

Deno.test("a recording of format 1 still opens", () => {
  const { host, facts, isLive, state, simulatedSeconds, eventNumber, rerun, lastEvents } =
    readRecording(RECORDING);
  assertEquals(
    [host, facts.get("job"), isLive, state, simulatedSeconds, eventNumber],
    ["n7", "8841", false, "running", 574, 10],
  );
  assertEquals(lastEvents(3)[0], START);
  assertStringIncludes(rerun, " --crash-dir left --brake-at-event 10");
});

testWithBinary("a crash file of format 1 still opens", async () => {
  const path = inProject("fixtures/diagnostics/format-1.btr");
  const [group] = JSON.parse((await runProny(["crashes", "--json", path])).stdout).groups;
  assertEquals([group.count, group.hosts, group.signal], [1, ["n7"], 11]);
  assertEquals(group.frames[0], "findHosts at /srv/study/stuck.ts");
  assertEquals(group.first.lastEvents.at(-3), START);
});

Deno.test("a recording that is foreign, cut off or too new is refused by name", () => {
  using folder = new TemporaryFolder();
  const bytes = readInputBytes(RECORDING, "recording");
  const versionAt = "prony flight recording, format ".length;
  for (
    const [content, cause] of [
      ["", "not a flight recording"],
      [bytes.subarray(0, 100), "cut off"],
      [bytes.subarray(0, -1), "cut off"],
      [bytes.with(versionAt, "2".charCodeAt(0)), "later format"],
    ] as const
  ) {
    assertThrows(() => readRecording(folder.write("x.rec", content)), InputError, cause);
  }
});
