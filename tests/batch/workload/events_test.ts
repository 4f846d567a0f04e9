import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { readExternalEvents } from "../../../lib/batch/workload/events.ts";
import { TemporaryFolder } from "../../support/prony.ts";

function read(lines, forwardsUnknown = false) {
  using folder = new TemporaryFolder();
  const text = lines.map((line) => typeof line === "string" ? line : JSON.stringify(line)).join(
    "\r\n",
  );
  return readExternalEvents(folder.write("events.txt", text), { forwardsUnknown });
}

Deno.test("events come by date, then available, unavailable and others", () => {
  const events = read([
    { type: "price", timestamp: 2 },
    { type: "machine_unavailable", resources: "0 1", timestamp: 2 },
    "",
    { type: "machine_available", resources: "3", timestamp: 2 },
    { type: "machine_unavailable", resources: "3", timestamp: 1 },
  ], true);
  assertEquals(events.map(({ kind, hosts, place }) => `${place.line} ${kind} ${hosts ?? ""}`), [
    "5 unavailable 3",
    "4 available 3",
    "2 unavailable 0-1",
    "1 other ",
  ]);
});

Deno.test("version 5's generic events need no flag", () => {
  const json = { type: "generic", timestamp: 1, data: "x" };
  assertEquals(read([json])[0].json, json);
});

Deno.test("a faulty event is refused with its line", () => {
  for (
    const [line, message] of [
      [{ type: "machine_unavailble", timestamp: 1 }, 'did you mean "machine_unavailable"?'],
      [{ type: "price", timestamp: 1 }, "--forward-unknown-events"],
      [
        { type: "machine_available", resources: "3-1", timestamp: 1 },
        ':2: This event has "3-1" as "resources"',
      ],
      [{ type: "generic", timestamp: -1 }, 'has -1 as "timestamp"'],
      ["[", ":2: Cannot read this line: write one whole JSON object on each"],
      [{ type: "generic", timestamp: "1" }, "without quotes"],
      ['{"type" 1}', ":2: Cannot read the JSON: add a colon"],
    ]
  ) assertThrows(() => read(["", line]), InputError, message);
});
