import { batch } from "../../../lib/mod.ts";
import { configurationOf, readConfSource } from "../../../lib/batch/site/conf/read.ts";
import { RecordedSite } from "../../../lib/batch/site/recorded_site.ts";
import { TemporaryFolder } from "../../support/prony.ts";

/** 2026-03-02T00:00:00, a Monday. */
export const MONDAY = 1_772_409_600;

/** Jobs start within a second of when they can. */
export const TWO_NODES = `SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SelectTypeParameters=CR_Core_Memory
NodeName=n[1-2] CPUs=4 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES
`;

const DATES = ["Submit", "Eligible", "Start", "End"];

/** A log whose jobs are numbered from 1. A date that is a number counts from `MONDAY`. */
export function sacct(...jobs) {
  const usual = {
    Submit: 0,
    ElapsedRaw: 10,
    Timelimit: "00:01:00",
    State: "COMPLETED",
    ReqCPUS: 1,
  };
  const rows = jobs.map((job, at) => ({ JobID: at + 1, ...usual, ...job }));
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (row, name) =>
    DATES.includes(name) && typeof row[name] === "number" ? MONDAY + row[name] : row[name] ?? "";
  return [columns, ...rows.map((row) => columns.map((name) => cell(row, name)))]
    .map((cells) => `${cells.join("|")}\n`).join("");
}

function folderOf(files) {
  const folder = new TemporaryFolder();
  const all = { "slurm.conf": TWO_NODES, "sacct.txt": sacct({}), ...files };
  for (const [name, text] of Object.entries(all)) folder.write(name, text);
  return folder;
}

export function readConf(text, otherFiles = {}) {
  using folder = folderOf({ "slurm.conf": text, ...otherFiles });
  return configurationOf(readConfSource(folder.file("slurm.conf")));
}

export function readSite(files, options = {}) {
  using folder = folderOf(files);
  const warnings = [], warn = (text) => warnings.push(text);
  const read = new RecordedSite(folder.path, { scheduler: "slurm", ...options }, warn);
  return { ...read, jobs: read.workloads[0].jobs, warnings };
}

/** `runs` has the start and end of each attempt, by its id. `tables` are the result files. */
export async function simulate(files, options = {}) {
  using folder = folderOf(files);
  const source = options.workloads
    ? { workloads: options.workloads.map((name) => folder.file(name)) }
    : { site: folder.path };
  const warnings = [], onWarning = (text) => warnings.push(text);
  const result = await batch(
    { ...options, ...source, jobResults: true, export: folder.file("out/x"), onWarning },
  );
  const runs = result.jobResults.map(({ id, start, finish }) => [id.slice(3), [start, finish]]);
  const tables = folder.list("out").map((name) => [name.slice(2), folder.read(`out/${name}`)]);
  return {
    ...result,
    runs: Object.fromEntries(runs),
    tables: Object.fromEntries(tables),
    warnings,
  };
}
