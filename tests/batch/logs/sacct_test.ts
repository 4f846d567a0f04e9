import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import {
  expandNodeList,
  readCount,
  readDate,
  readDuration,
} from "../../../lib/batch/logs/sacct_values.ts";
import { jobsOf, read, reasons } from "./support.ts";

const HEADER = "JobID|JobName|Submit|Start|Elapsed|Timelimit|NCPUS|State|NodeList";
const at = (time) => `2024-03-13T10:${time}`;

function row(id, changes = {}) {
  const cells = {
    name: "a name",
    submit: at("00:00"),
    start: at("00:30"),
    elapsed: "01:00",
    limit: "01:00:00",
    processors: 4,
    state: "COMPLETED",
    nodes: "n[1,3]",
    ...changes,
  };
  return [id, ...Object.values(cells)].join("|");
}

const file = (...rows) => `${[HEADER, ...rows].join("\n")}\n`;
const idsOf = (log) => jobsOf(log).map(([id]) => id);

Deno.test("dates, durations, counts and node lists are read", () => {
  // 1970 to 2024 is 54 years with 13 leap days; 13 March is day 31 + 29 + 12 of a leap year.
  const expected = (54 * 365 + 13 + 72) * 86400 + 14 * 3600 + 5 * 60;
  for (
    const text of [
      "2024-03-13T14:05:00",
      "2024-03-13 14:05",
      "2024-03-13T15:05:00+01:00",
      "13.03.2024 14:05",
      "3/13/2024 2:05:00 PM",
      `${expected}`,
    ]
  ) assertEquals(readDate(text, () => "month first"), expected, text);
  assertEquals(["Unknown", "None", "2023-02-29T00:00:00"].map(readDate), [-1, -1, NaN]);
  assertEquals(
    ["125-00:00:01", "1:02:03", "00:15.5", "UNLIMITED", "partition_limit", "60"].map(readDuration),
    [125 * 86400 + 1, 3723, 15.5, -1, -1, NaN],
  );
  assertEquals(["0.00K", "1.50K", "1,024", "12.0", "1.2E+01", "x"].map(readCount), [
    0,
    1536,
    1024,
    12,
    12,
    NaN,
  ]);
  assertEquals(expandNodeList("n[09-10,07],r[1-2]c[3]").sort(), [
    "n07",
    "n09",
    "n10",
    "r1c3",
    "r2c3",
  ]);
});

Deno.test("steps and jobs that have not run to an end are skipped", () => {
  const log = read(file(
    row(1, { submit: at("00:10"), state: "CANCELLED by 10002" }),
    row("1.batch", { limit: "" }),
    row(1, { limit: "" }),
    row("2_4", { state: "OUT_OF_ME+" }),
    row("2_[5-9%2]", { start: "Unknown", state: "PENDING" }),
    row("3+0", { elapsed: "00:00:00" }),
    row(4, { elapsed: "00:00:00", state: "CANCELLED+", nodes: "None assigned" }),
    row(5, { start: "None", elapsed: "00:00:00", state: "CANCELLED" }),
    row(6, { state: "RUNNING" }),
    row(1, { submit: at("05:00"), start: at("05:00"), limit: "UNLIMITED" }),
    row(7, { elapsed: "soon" }),
  ));
  assertEquals(jobsOf(log), [
    ["2_4", 0, 4, 60, 3600],
    ["3+0", 0, 4, 0.001, 3600],
    [1, 10, 4, 60, 3600],
    ["1~2", 300, 4, 60, 60.001],
  ]);
  assertEquals(log.rows.map((job) => job.waitSeconds), [30, 30, 20, 0]);
  assertEquals(reasons(log, "skipped", "unreadable"), {
    "a step of a job": [2, 3],
    "a group of array tasks that had not started": [1, 6],
    "never started": [2, 8],
    "still running when the log was written": [1, 10],
    "unreadable Elapsed": [1, 12],
  });
});

Deno.test("every layout gives the same jobs", () => {
  const text = file(row(1), row(2, { submit: at("00:07"), processors: 16 }));
  const body = text.slice(HEADER.length + 1), columns = HEADER.split("|");
  const eachCell = (change, separator) =>
    text.trim().split("\n").map((line) => line.split("|").map(change).join(separator));
  const aligned = eachCell((cell) => cell.padStart(20), " ");
  const forms = [
    [`\ufeffJobs of March, all users\r\n\r\n${text.replaceAll("\n", "\r\n")}`],
    [text.toLowerCase()],
    [text.replaceAll("\n", "|\n")],
    ...["\t", ";", ",", "^|^"].map((separator) => [text.replaceAll("|", separator)]),
    [`March;;;\n;;;\n${text.replaceAll("|", ";")};;;;;;;;\n`],
    [eachCell((cell) => `"${cell}"`, ",").join("\n")],
    [aligned.toSpliced(1, 0, columns.map(() => "-".repeat(20)).join(" ")).join("\n")],
    [text.replaceAll("2024-03-13T", "13/03/2024 ")],
    [text + HEADER],
    [body, { columns }],
    [body.replaceAll("\n", "|\n"), { columns }],
    [body.replaceAll("|", "@@"), { columns }],
  ];
  for (const [form, options] of forms) {
    const log = read(form, options);
    assertEquals(jobsOf(log), [[1, 0, 4, 60, 3600], [2, 7, 16, 60, 3600]], form);
    assertEquals(log.ledger.readCount, 2, form);
  }
});

Deno.test("a name with separators or line breaks is rebuilt, and a cut row swallows no other", () => {
  const names = ["a|b||c", "two\nlines", "x|y\n\nw|z", '"open', "a|b|c|d|e|f|g|h|i\nj"];
  const rows = names.map((name, index) => row(index + 1, { name }));
  const log = read(file(...rows, "6|cut", row(7)));
  assertEquals(idsOf(log), [1, 2, 3, 4, 5, 7]);
  assertEquals(reasons(log, "unreadable"), { "too few columns": [1, 11] });

  const line = (id, text) => `${id}|${at("00:00")}|01:00|2|${text}\n`;
  const last = read(
    `JobID|Submit|Elapsed|NCPUS|SubmitLine\n${line(1, "a\nb | c\n3")}${line(2, "d")}`,
  );
  assertEquals([idsOf(last), last.ledger.readCount], [[1, 2], 2]);
});

Deno.test("a row that can be read in two ways is skipped", () => {
  const line = (id, middle) => `${id}|${at("00:00")}|01:00|${middle}\n`;
  const log = read(
    `JobID|Submit|Elapsed|JobName|NCPUS|Comment\n${line(1, "a|2|4|b")}${line(2, "a|b|4|c|d")}`,
  );
  assertEquals(jobsOf(log), [[2, 0, 4, 60, 60.001]]);
  assertEquals(Object.values(reasons(log, "unreadable")), [[1, 2]]);
});

Deno.test("raw columns, resources and Eligible stand in, and Elapsed beats the clock", () => {
  const text = "JobIDRaw|Submit|Eligible|Start|End|ElapsedRaw|TimelimitRaw|AllocTRES\n" +
    `1|${at("00:00")}|${at("00:20")}|${at("00:30")}|${at("59:00")}|90|2|cpu=6,mem=1G,node=2\n`;
  assertEquals(jobsOf(read(text)), [[1, 0, 6, 90, 120]]);
  const { rows: [job] } = read(text, { hostUnit: "node", fromEligible: true });
  assertEquals([job.hostCount, job.waitSeconds], [2, 10]);
});

Deno.test("jobs that share nodes do not make the machine larger", () => {
  const log = read(file(row(1), row(2), row(3, { nodes: "n3" })), { hostUnit: "node" });
  assertEquals([log.rows.map((job) => job.hostCount), log.machine.hostCount], [[2, 2, 1], 2]);
});

Deno.test("what cannot be read is refused with its fix", () => {
  const refused = (text, options, words) =>
    assertThrows(() => read(text, options), InputError, words);
  refused(row(1), {}, "name its columns, as in --columns");
  refused(row(1), { columns: ["JobID", "Submit"] }, "names 2 columns, but this line has 9");
  refused(row(1), { columns: HEADER.split("|").reverse() }, "check --columns");
  refused("JobID|Elapsed|NCPUS\n", {}, "site.log:1: The log has no Submit column");
  refused(file(row(1, { submit: "01/02/2024 10:00" })), {}, "site.log:2: Cannot tell the day");
});

Deno.test("every way to end counts as a run, whatever the memory and the case of the limit", () => {
  const ends = ["OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED", "CANCELLED+"];
  const memories = ["2147486448Mn", "1.5Gc", "4G", "0n"];
  const rows = ends.map((state, id) =>
    `${row(id, { state, limit: "partition_LIMIT" })}|${memories[id]}`
  );
  assertEquals(idsOf(read([`${HEADER}|ReqMem`, ...rows].join("\n"))).map(String), [
    "0",
    "1",
    "2",
    "3",
  ]);
});

Deno.test("each header gives the columns of the rows below it", () => {
  const second = `Timelimit,Elapsed,JobID,Submit,NCPUS\n04:00:00,20:00,2,${at("01:00")},8\n`;
  const expected = [[1, 0, 4, 60, 3600], [2, 60, 8, 1200, 14400]];
  assertEquals(jobsOf(read(`${file(row(1))}\ufeff${second}`)), expected);
  const headless = `${row(1)}\n${second}`;
  assertEquals(jobsOf(read(headless, { columns: HEADER.split("|") })), expected);
  assertThrows(() => read(headless), InputError, ":1: This row stands above the header of line 2");
  const script = row(1, { name: "a\nsacct -o JobID,Submit,Elapsed\nb" });
  assertEquals(idsOf(read(file(script, row(2)))), [1, 2]);
  const nodes = file(row(1)) + second.replace("NCPUS", "NNodes");
  assertThrows(() => read(nodes), InputError, ":3: The log has no NCPUS column");
});

Deno.test("an id written as a real is a job, unless it is step 0 of one", () => {
  const step = (id) => row(id, { limit: "", submit: at("00:30") });
  const withoutLimit = (text) => text.replace("Timelimit", "Other");
  for (
    const [rows, ids] of [
      [[row("101.0"), row("102.00")], [101, 102]],
      [[row("101.0"), step("101.0"), step("101.1"), row("102.0")], [101, 102]],
      [[step("101.0"), row(101), step("101.0"), step("102.0")], [101]],
      [[row("101.0"), row("101.0", { submit: at("09:00"), start: at("09:00") })], [101, "101~2"]],
    ]
  ) {
    assertEquals(idsOf(read(file(...rows))), ids);
    assertEquals(idsOf(read(withoutLimit(file(...rows)))), ids);
  }
  assertThrows(() => read(file(step("1.batch"), step("1.0"))), InputError, "2 a step of a job");
});

Deno.test("the columns that are not read settle where the pipes of a command belong", () => {
  const start = "JobID|JobName|Submit|Elapsed|NCPUS|SubmitLine";
  for (
    const [columns, cells] of [
      [
        "Suspended|SystemCPU|SystemComment|Timelimit|TimelimitRaw|WorkDir",
        "00:00:00|00:01.200||02:00:00|120|/d",
      ],
      ["Comment|Timelimit|TimelimitRaw|Extra|StdOut", "|02:00:00|120||"],
      ["AdminComment|Timelimit|User|WorkDir", "|02:00:00|u|/a|b"],
    ]
  ) {
    for (const command of ["zcat a | cut -f2 | sort", "a || b", "a|b|c|d|e\nf|g"]) {
      const log = read(`${start}|${columns}\n1|n|${at("00:00")}|01:00|2|${command}|${cells}\n`);
      assertEquals(jobsOf(log), [[1, 0, 2, 60, 7200]], `${columns} ${command}`);
    }
  }
});

Deno.test("a count that is not read keeps a pipe from shifting the size", () => {
  const text = "JobID|Submit|Elapsed|AdminComment|AllocCPUS|AllocNodes|AveRSS|Constraints\n" +
    `1|${at("00:00")}|01:00||4|1||fast|large\n`;
  assertEquals(jobsOf(read(text)), [[1, 0, 4, 60, 60.001]]);
});

Deno.test("quotes keep a separator, a quote and a line break in their cell", () => {
  const line = (id, name) => `${id},${name},${at("00:00")},01:00,"1,024",x\n`;
  const names = ['"a,""b"",c"', '"two\n2,lines"', '5" disk'];
  const text = `JobID,Label,Submit,Elapsed,NCPUS,Other\n${line(1, names[0])}${line(3, names[2])}`;
  assertEquals(jobsOf(read(text)).map((job) => job[2]), [1024, 1024]);
  for (const column of ["Label", "JobName"]) {
    assertEquals(idsOf(read(text.replace("Label", column) + line(4, names[1]))), [1, 3, 4]);
  }
});

Deno.test("a log of several clusters needs the name of one", () => {
  const text = `${HEADER}|Cluster\n${row(1)}|east\n${row(1, { processors: 9 })}|westernmo+\n`;
  assertThrows(() => read(text), InputError, '"east", "westernmo+": choose one with --cluster');
  assertThrows(() => read(text, { cluster: "north" }), InputError, 'no cluster "north"');
  assertThrows(() => read(file(row(1)), { cluster: "east" }), InputError, "no Cluster column");
  assertEquals(jobsOf(read(text, { cluster: "East" })), [[1, 0, 4, 60, 3600]]);
  const log = read(text, { cluster: "westernmost" });
  assertEquals([log.machine.hostCount, reasons(log, "skipped")], [9, {
    "of another cluster": [1, 2],
  }]);
});

Deno.test("without Start, the machine follows from End or from the nodes, or is asked for", () => {
  const log = (column, ...cells) =>
    read(
      `Submit|Elapsed|NNodes|${column}\n${
        cells.map((it) => `${at("00:00")}|01:00|2|${it}\n`).join("")
      }`,
    );
  const { machine, rows } = log("End", at("01:00"), at("02:00"));
  assertEquals([machine.hostCount, rows.map((job) => job.waitSeconds)], [2, [0, 60]]);
  assertEquals(log("NodeList", "n[1-2]", "n[2-3]").machine.hostCount, 3);
  assertThrows(() => log("State", "FAILED", "FAILED").machine, InputError, "add --hosts N");
});
