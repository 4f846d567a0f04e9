import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertStringIncludes,
  assertThrows,
} from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { pajeDefinitions } from "../../lib/base/formats/paje.ts";
import { pack, unpack } from "../../lib/report/packing.ts";
import { Sources } from "../../lib/report/sources.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";
import { JOBS_HEADER, rowsOf, SWEEP } from "./support.ts";

function read(files, ...operands) {
  using folder = new TemporaryFolder();
  for (const [name, text] of Object.entries(files)) folder.write(name, text);
  const sources = new Sources();
  for (const operand of operands) sources.add(folder.file(operand));
  return sources;
}

const pairs = ({ dates, values }) => [...dates].map((date, at) => [date, values[at]]);
const listed = ({ starts, ends, rows, items }) =>
  [...starts].map((start, at) => [start, ends[at], rows[at], items[at]]);

// Job b shares host 1 with job a, and also holds the storage host 4.
const RUN = {
  "x_jobs.csv": JOBS_HEADER + "b,w0,2,-1,COMPLETED_KILLED,5,20,1-2 4\n" +
    "a,w0,1,60,COMPLETED_SUCCESSFULLY,1,10,0-1\nc,w0,3,-1,REJECTED,,,\n",
  "x_schedule.csv": "nb_computing_machines,nb_jobs,consumed_joules\n4,3,900\n",
  "x_consumed_energy.csv": "time,energy\n1,100\n1,100\n5,900\n",
  "x_log_waits.csv": "job_id,log_waiting_time\na,7\nc,9\n",
};

Deno.test("a run's courses count a shared host once, and no storage host", () => {
  const [run] = read(RUN, "x").runs;
  assertEquals(pairs(run.busyHosts), [[1, 2], [5, 3], [10, 2], [20, 0]]);
  assertEquals(pairs(run.waitingJobs), [[1, 0], [2, 1], [5, 0], [20, 0]]);
  assertEquals(pairs(run.watts), [[0, 100], [1, 200], [5, 0]]);
  assertEquals(listed(run.blocks), [[1, 10, 0, 1], [1, 10, 1, 1], [5, 20, 1.5, 0], [5, 20, 2, 0], [
    5,
    20,
    4,
    0,
  ]]);
  assertEquals([...run.blocks.rowCounts], [1, 0.5, 0.5, 1, 1]);
  assertEquals([...run.jobs.logWaitSeconds], [NaN, 7]);
  const { computeHosts, jobs, consumedJoules, utilisation } = run.figures;
  assertEquals([computeHosts, jobs.rejected, consumedJoules, run.notes], [4, 1, 900, []]);
  assertEquals(utilisation, (2 * 4 + 3 * 5 + 2 * 10) / (4 * 19));
});

Deno.test("any of a run's files names it, once", () => {
  assertEquals(read(RUN, "x_jobs.csv", "x_schedule.csv", "x_", "x").runs.length, 1);
  assertThrows(() => read(RUN, "y"), InputError, "Found no results");
});

Deno.test("real waits go to the job of their own workload", () => {
  const row = (workload) => `1,${workload},0,-1,COMPLETED_FAILED,0,1,0\n`;
  const [{ jobs }] = read({
    "x_jobs.csv": JOBS_HEADER + row("w0") + row("w1"),
    "x_log_waits.csv": "job_id,log_waiting_time,workload_name\n1,7,w1\n",
  }, "x").runs;
  assertEquals([jobs.names, [...jobs.logWaitSeconds]], [["w0!1", "w1!1"], [NaN, 7]]);
});

Deno.test("a killed run and a filtered table are noted", () => {
  const [killed] = read({ ...RUN, "x_partial": "", "x_schedule.csv": "" }, "x").runs;
  assert(killed.isPartial);
  assertStringIncludes(killed.notes.join(), "size and utilisation are unknown");
  assertEquals([killed.knowsHosts, killed.figures.utilisation], [false, null]);
  const [filtered] = read({ ...RUN, "x_jobs.csv": JOBS_HEADER }, "x").runs;
  assertStringIncludes(filtered.notes[0], "count 3 jobs, but the table of jobs has 0");
  assertEquals([filtered.figures.utilisation, filtered.figures.consumedJoules], [null, null]);
});

Deno.test("a job may end without a start, or start before the date that it bears", () => {
  const header = JOBS_HEADER.replace("\n", ",waiting_time\n");
  const rows = "a,w0,1,-1,COMPLETED_KILLED,,,,\n'=b,w0,9,-1,COMPLETED_FAILED,4,6,0,-5\n";
  const [{ jobs, figures }] = read({ "x_jobs.csv": header + rows }, "x").runs;
  assertEquals([jobs.names, figures.jobs.total, figures.waitSeconds.max], [["=b"], 2, 0]);
});

Deno.test("a faulty row of jobs is refused by line", () => {
  const faults = [
    ["a,w0,1,-1,COMPLETED_FAILED,1,2,03-Jan", "a spreadsheet took a range for a date"],
    ["a,w0,1,-1,COMPLETED_FAILED,3,2,0", "must be in order"],
    ["a,w0,5,-1,COMPLETED_FAILED,3,6,0", "must be in order"],
    ["a,w0,1,-1,DONE,1,2,0", ':2: Unknown final state "DONE"'],
  ];
  for (const [row, message] of faults) {
    assertThrows(() => read({ "x_jobs.csv": `${JOBS_HEADER}${row}\n` }, "x"), InputError, message);
  }
});

Deno.test("the jobs of each Batsim run give that run's own totals", () => {
  const cases = inProject("fixtures/conformance/batch/cases");
  let compared = 0;
  for (const { name } of Deno.readDirSync(cases)) {
    const files = [...Deno.readDirSync(`${cases}/${name}`)].map((file) => file.name);
    if (!files.includes("out_jobs.csv") || !files.includes("out_schedule.csv")) continue;
    const sources = new Sources();
    sources.add(`${cases}/${name}/out`);
    const [run] = sources.runs, [totals] = rowsOf(`${cases}/${name}/out_schedule.csv`);
    assertEquals(run.notes, [], name);
    assertAlmostEquals(run.figures.makespanSeconds, Number(totals.makespan), 1e-6, name);
    // The area under the queue's length is the sum of the waits.
    const { dates, values } = run.waitingJobs;
    const area = values.reduce((sum, it, at) => sum + (it && it * (dates[at + 1] - dates[at])), 0);
    assertAlmostEquals(area / (+totals.nb_jobs || 1), +totals.mean_waiting_time, 1e-5, name);
    compared++;
  }
  assert(compared > 20);
});

const PAJE = pajeDefinitions([
  [2, "DefineStateType", "Alias Type Name"],
  [5, "DefineEntityValue", "Alias Type Name Color"],
  [6, "CreateContainer", "Time Alias Type Container Name"],
  [7, "DestroyContainer", "Time Type Name"],
  [11, "SetState", "Time Type Container Value"],
  [12, "PushState", "Time Type Container Value"],
  [13, "PopState", "Time Type Container"],
  [15, "StartLink", "Time Type Container Value StartContainer Key"],
  [16, "EndLink", "Time Type Container Value EndContainer Key"],
]) + `2 S 1 MPI_STATE
5 6 S "long wait" "1 0 0"
6 0 1 1 0 "rank 10"
6 0 2 1 0 rank 
6 0 h 1 0 host
12 0 S 1 compute
11 0 S 2 compute
15 0 L 0 topology h t
16 0 L 0 topology 1 t
12 1 S 1 6
16 2 L 0 PTP 2 early
15 1 L 0 PTP 1 early
15 2 L 0 PTP 1 lost
13 3 S 1
13 4 S 1
7 5 1 2
`;

Deno.test("a timeline shows the innermost state, and links between ranks", () => {
  const [timeline] = read({ t: PAJE.replaceAll("\n", "\r\n") }, "t").timelines;
  assertEquals([timeline.ranks, timeline.states], [["rank", "rank 10"], ["long wait", "compute"]]);
  assertEquals(listed(timeline.blocks), [[0, 1, 1, 1], [0, 5, 0, 1], [1, 3, 1, 0], [3, 4, 1, 1]]);
  assertEquals(listed(timeline.messages), [[1, 2, 1, 0]]);
  assertEquals([timeline.endDate, timeline.isPartial], [5, false]);
  assertEquals(timeline.notes, ["Ends of messages left out, since they have no match: 1."]);
});

Deno.test("a timeline that is marked or cut is partial, and a faulty one is refused", () => {
  for (const t of [`${PAJE}# Partial: stopped\n`, `${PAJE}12 6 S`, PAJE.replace("7 5 1 2\n", "")]) {
    assert(read({ t }, "t").timelines[0].isPartial);
  }
  const faults = [
    ["0 init\n", ":1: This is not a Paje timeline"],
    [`${PAJE}12 6 S 9 compute\n`, 'Unknown Container "9"'],
    [`${PAJE}12 6,5 S 1 compute\n`, 'Cannot use "6,5" as a date'],
    [`${PAJE}12 2 S 1 compute\n`, "rank 10 goes back in time"],
    [`${PAJE}12 6\n`, "PajePushState needs Time, Type, Container, Value"],
  ];
  for (const [t, message] of faults) assertThrows(() => read({ t }, "t"), InputError, message);
});

Deno.test("a sweep's columns split into parameters and figures", () => {
  const [sweep] = read({ "d/results.csv": SWEEP }, "d").sweeps;
  assertEquals(sweep.parameterNames, ["--hosts", "--scheduler"]);
  assertEquals(sweep.figureNames, ["mean_wait_seconds", "slowdown", "wall_seconds"]);
  assertEquals(sweep.runs[3].figures, [1, null, 60]);
  assertEquals(sweep.runs[4].status, "ok");
  assertEquals(sweep.notes, ["Partial sweep: 1 of 7 runs are pending."]);
});

Deno.test("a report is the same after packing", () => {
  const report = { version: "é", runs: read(RUN, "x").runs, timelines: [], sweeps: [] };
  const defined = (run) =>
    Object.fromEntries(Object.entries(run).filter(([, it]) => it !== undefined));
  assertEquals(unpack(pack(report).buffer), { ...report, runs: report.runs.map(defined) });
});

Deno.test("a sweep's column of remarks is left out, but a word among numbers is refused", () => {
  const table = (last) => ({
    "d/results.csv": `run,status,wall_seconds,remarks\n1,ok,2,see run 2\n2,ok,3,${last}\n`,
  });
  const [sweep] = read(table(""), "d").sweeps;
  assertEquals([sweep.figureNames, sweep.runs[1].figures], [["wall_seconds"], [3]]);
  assertEquals(sweep.notes, ['The column "remarks" holds no numbers: left out.']);
  assertThrows(() => read(table("5"), "d"), InputError, ':2: Cannot use "see run 2"');
});

Deno.test("a requeued job counts once, from its first submission", () => {
  // Job 7 waits 2 + 1 + 4 s and runs 3 + 2 + 10 s. The rows are in no order.
  const rows = "7#2,w0,8,-1,COMPLETED_SUCCESSFULLY,12,22,0\n7,w0,0,-1,REQUEUED,2,5,0\n" +
    "7#1,w0,5,-1,REQUEUED,6,8,1\n8#1,w0,1,-1,COMPLETED_FAILED,2,3,2\n";
  const [{ jobs, figures }] = read({
    "x_jobs.csv": JOBS_HEADER + rows,
    "x_log_waits.csv": "job_id,log_waiting_time\n7,9\n",
  }, "x").runs;
  assertEquals([figures.jobs.total, figures.waitSeconds.mean, figures.turnaroundSeconds.max], [
    2,
    4,
    22,
  ]);
  assertEquals([...jobs.logWaitSeconds], [9, NaN, NaN, NaN]);
});

Deno.test("a run of Batsim 5 is named by its folder, its prefix or a file", () => {
  const totals = '{"nb_computing_machines": 4, "nb_jobs": 3, "consumed_joules": 900}';
  const files = { "out/jobs.csv": RUN["x_jobs.csv"], "out/schedule.json": totals };
  const { runs } = read(files, "out", "out/", "out/jobs.csv", "out/schedule.json");
  assertEquals(
    runs.map(({ figures, notes }) => [figures.computeHosts, figures.consumedJoules, notes]),
    [[4, 900, []]],
  );
  assertThrows(
    () => read({ ...files, "out/schedule.json": "{}" }, "out"),
    InputError,
    'Cannot use nothing as "nb_computing_machines"',
  );
});

Deno.test("hosts that two outages hold are down once, and faulty site tables are refused", () => {
  const header = "start_time,end_time,hosts,cause\n";
  const [{ outages }] =
    read({ ...RUN, "x_outages.csv": `${header}2,6,0-1,a\n4,,1 3,b\n` }, "x").runs;
  assertEquals(pairs(outages.downHosts), [[0, 0], [2, 2], [4, 3], [6, 2], [20, 0]]);
  const faults = [
    ["outages", `${header}5,4,0,a\n`, ":2: This outage ends at 4, before its start"],
    ["calendar", "time,date\n0,01/03/2026 08:00\n", ':2: Cannot use "01/03/2026 08:00" as a date'],
    ["calendar", "time,date\n0,2026-02-30T08:00:00\n", "as a date"],
  ];
  for (const [name, text, message] of faults) {
    assertThrows(() => read({ ...RUN, [`x_${name}.csv`]: text }, "x"), InputError, message);
  }
});

Deno.test("a table of groups may have a column of remarks", () => {
  const table =
    "kind,name,nb_jobs,remarks,cpu_hours,log_mean_waiting_time\nqos,low,2,see me,0.5,\n";
  assertEquals(read({ ...RUN, "x_groups.csv": table }, "x").runs[0].groups, [
    { kind: "qos", name: "low", figures: [["nb_jobs", 2], ["cpu_hours", 0.5]] },
  ]);
});

Deno.test("a job whose id is like an attempt's is not taken for one", () => {
  const rows = "7,w0,0,-1,REQUEUED,0,5,0\n7##1,w0,5,-1,COMPLETED_SUCCESSFULLY,5,30,0\n" +
    "7#1,w0,50,-1,COMPLETED_SUCCESSFULLY,50,51,0\n";
  const [{ figures }] = read({ "x_jobs.csv": JOBS_HEADER + rows }, "x").runs;
  assertEquals(figures.turnaroundSeconds.max, 30);
});

Deno.test("a table of cores that is cut gives no utilisation", () => {
  for (const rows of ["", "0,2,16\n"]) {
    const [run] = read({ ...RUN, "x_cores.csv": `time,nb_busy_cores,nb_cores\n${rows}` }, "x").runs;
    assertEquals([run.figures.utilisation, run.notes.length], [null, 1]);
  }
});
