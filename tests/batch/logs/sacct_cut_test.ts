/** The aligned output of `sacct`, which cuts what is too wide for its column. */

import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { jobsOf, read, reasons } from "./support.ts";

const JOB = {
  JobID: "7",
  JobIDRaw: "9",
  JobName: "résumé",
  Submit: "2025-03-01T10:00:00",
  Start: "2025-03-01T10:00:00",
  End: "2025-03-13T11:00:05",
  Elapsed: "12-01:00:05",
  ElapsedRaw: "1040405",
  Timelimit: "14-00:00:00",
  TimelimitRaw: "20160",
  NCPUS: "128",
  AllocCPUS: "128",
  ReqCPUS: "1",
  AllocTRES: "billing=9,cpu=128,node=16",
  NNodes: "16",
  State: "CANCELLED by 1001",
  NodeList: "nid[001000-001015]",
};
const WHOLE = [7, 0, 128, 12 * 86400 + 3605, 14 * 86400];

/** What `sacct --format` prints. A column is 20 bytes wide, unless `%` gives its width. */
function aligned(format, ...jobs) {
  const columns = format.split(",").map((column) => column.split("%"));
  const line = (cellOf) =>
    columns.map(([name, width = 20]) => {
      const cell = cellOf(name, Number(width)), { length } = new TextEncoder().encode(cell);
      return length > width ? `${cell.slice(0, width - 1)}+` : " ".repeat(width - length) + cell;
    }).join(" ") + " \n";
  return line((name, width) => name.slice(0, width)) + line((_, width) => "-".repeat(width)) +
    jobs.map((job) => line((name) => ({ ...JOB, ...job })[name])).join("");
}

Deno.test("a cut cell or name that has lost nothing, or has a stand-in, gives the whole job", () => {
  for (
    const rest of [
      "Elapsed,Timelimit%10,NCPUS,State%10",
      "Elapsed,Timelimit%9,NCPUS",
      "Elapsed,TimelimitRaw%10,NCPUS%3",
      "ElapsedRaw%7,TimelimitRaw%6,AllocCPUS%6",
      "Elapsed%10,End,Timelimit%6,TimelimitRaw,NCPUS",
      "Elapsed,ElapsedRaw%10,End%8,Timelimit,AllocCPUS,NCPUS%2",
      "Elapsed,Timelimit,AllocTRES%20,NodeList%15",
    ]
  ) {
    const log = read(aligned(`JobID,JobName%8,Submit%19,Start%19,${rest}`, {}));
    assertEquals(jobsOf(log), [WHOLE], rest);
  }
  const unlimited = ["Partition_Limit", "UNLIMITED"].map((Timelimit) => ({ Timelimit }));
  for (const width of [8, 10]) {
    const log = read(aligned(`Submit,Elapsed,Timelimit%${width},NCPUS`, ...unlimited));
    assertEquals(reasons(log, "adjusted"), { "no limit": [2, 3] });
  }
});

Deno.test("a cell that is too wide pushes the rest of its line along", () => {
  const text = aligned("JobID,Submit,Elapsed%8,NCPUS%5,Timelimit%11", {});
  assertEquals(jobsOf(read(text.replace("12-01:0+", JOB.Elapsed))), [WHOLE]);
});

Deno.test("a cut that has lost a fact is refused by its column", () => {
  for (
    const [format, words] of [
      ["JobID,Submit%17,Elapsed,NCPUS", ":3: sacct cut this row's Submit"],
      ["JobID,Submit,Start%11,Elapsed,NCPUS", "Start%30"],
      ["JobID,Submit,Elapsed%10,NCPUS", "Elapsed%30"],
      ["JobID,Submit,Elapsed,Timelimit%7,NCPUS", "Timelimit%30"],
      ["JobID,Submit,Elapsed,NCPUS%2,ReqCPUS", "NCPUS%30"],
      ["JobID,Submit,Elapsed,AllocTRES%17,ReqCPUS", "AllocTRES%30"],
      ["JobID,Submit,Elapsed,AllocTRES%10", "AllocTRES%30"],
      ["JobID,Submit,Elapsed,NodeList%15", "NodeList%30"],
      ["JobID,Submit,Elapsed,AllocCPUS%5", ':1: sacct cut the name of the column "Alloc"'],
    ]
  ) assertThrows(() => read(aligned(format, {})), InputError, words);
});

Deno.test("array tasks whose ids are cut alike are all jobs, and their steps are not", () => {
  const tasks = [100, 101].flatMap((task) => [
    { JobID: `51200341_${task}0`, JobIDRaw: `${task}` },
    { JobID: `51200341_${task}0.batch`, JobIDRaw: `${task}.batch`, Timelimit: "" },
  ]);
  const idsOf = (text) => jobsOf(read(text)).map(([id]) => id);
  const text = aligned("JobID%12,Submit,Elapsed,Timelimit,NCPUS", ...tasks);
  assertEquals(idsOf(text), ["51200341_10+", "51200341_10+~2"]);
  assertEquals(idsOf(text + text), idsOf(text));
  assertEquals(idsOf(aligned("JobID%12,JobIDRaw,Submit,Elapsed,NCPUS", ...tasks)), [100, 101]);
  assertThrows(
    () => read(aligned("JobID%12,Submit,Elapsed,NCPUS", ...tasks)),
    InputError,
    "JobID%30",
  );
});

Deno.test("cut lists of nodes do not make the machine smaller", () => {
  const jobs = [{}, { JobID: "8", NodeList: "nid[001016-001031]" }];
  const small = { JobID: "9", NNodes: "1", NodeList: "nid002000" };
  const text = aligned("JobID,Submit,Start,Elapsed,NNodes,NodeList%15", ...jobs, small);
  assertEquals(read(text).machine.hostCount, 16 + 16 + 1);
});
