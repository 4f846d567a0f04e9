import { batch } from "../../../lib/mod.ts";
import { TemporaryFolder } from "../../support/prony.ts";

/** Date 0: midnight on Thursday, 1 January 2026. */
export const EPOCH = 1767225600;

/** A main pass comes half a second after each event, and backfill every 13 s while jobs wait. */
export const QUICK = "batch_sched_delay=0,bf_interval=13,bf_resolution=1";

export const FOUR_NODES = `NodeName=n[0-3] CPUs=4 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES`;

/** A job is one CPU for 100 s with a limit of 10 minutes, submitted at 0, unless it says more. */
function rowOf(job, index) {
  const { id = index + 1, at = 0, run = 100, minutes = 10, nodes, cpus = nodes ?? 1 } = job;
  const { user = "ann", account = "lab", partition = "main", qos = "normal", name = "job" } = job;
  const { state = "COMPLETED", reservation = "", options = "", cancelAt } = job;
  const limit = `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, "0")}:00`;
  const command = `sbatch -p ${partition} ${
    nodes ? `-N ${nodes} ` : ""
  }-n ${cpus} ${options} job.sh`;
  const ending = cancelAt === undefined
    ? [EPOCH + at, EPOCH + at + run, run, state]
    : ["None", EPOCH + cancelAt, 0, "CANCELLED by 1"];
  const owner = [user, account, partition.split(",")[0], qos];
  return [id, name, ...owner, EPOCH + at, ...ending, limit, nodes ?? 1, cpus, reservation, command];
}

/** Writes a site whose `conf` overrides order of arrival, `QUICK` and `CR_Core`. */
export function writeSite(folder, { conf = "", machine = FOUR_NODES, jobs, ...files }) {
  folder.write(
    "slurm.conf",
    `PriorityType=priority/basic
SchedulerParameters=${QUICK}
SelectTypeParameters=CR_Core
AccountingStorageEnforce=limits
${conf}\n${machine}\n`,
  );
  const header = "JobID|JobName|User|Account|Partition|QOS|Submit|Start|End|ElapsedRaw|State|" +
    "Timelimit|NNodes|ReqCPUS|Reservation|SubmitLine";
  const rows = jobs.map((job, index) => rowOf(job, index).join("|"));
  folder.write("sacct.txt", [header, ...rows, ""].join("\n"));
  for (const [name, text] of Object.entries(files)) {
    folder.write(`${name}.${name === "topology" ? "conf" : "txt"}`, `${text}\n`);
  }
}

/** By id: each attempt's `START on HOSTS`, or the reason for which it never started. */
export async function simulate(site, options = {}) {
  using folder = new TemporaryFolder();
  writeSite(folder, site);
  const warnings = [], onWarning = (text) => warnings.push(text);
  await batch({ site: folder.path, export: folder.file("out"), onWarning, ...options });
  const rows = folder.read("out_jobs.csv").trimEnd().split("\n").slice(1).map((it) =>
    it.split(",")
  );
  const byId = (cellOf) => Object.fromEntries(rows.map((row) => [row[0], cellOf(row)]));
  const reason = (row) => row[16].replaceAll('"', "");
  return {
    places: byId((row) => row[8] ? `${Number(row[8])} on ${row[14]}` : reason(row)),
    starts: byId((row) => row[8] ? Number(row[8]) : reason(row)),
    ends: byId((row) => `${row[7].replace("COMPLETED_", "")} at ${Number(row[10])}`),
    warnings,
  };
}

/** The start of each job, in the order of their ids. */
export async function startsOf(site, options = {}) {
  return Object.values((await simulate(site, options)).starts);
}

export async function placesOf(site, options = {}) {
  return Object.values((await simulate(site, options)).places);
}

/** A job that takes that many nodes whole. */
export function wide(nodes, rest = {}) {
  return { nodes, cpus: 4 * nodes, ...rest };
}

export function reserved(name, start, end, rest) {
  return `ReservationName=${name} StartTime=${EPOCH + start} EndTime=${EPOCH + end} ${rest}`;
}
