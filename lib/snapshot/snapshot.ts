/** One snapshot, from its options to a folder that is whole or as it was. */

import { join } from "@std/path";
import {
  checkOptions,
  InputError,
  type OptionTypes,
  PATH,
  SurroundingsError,
  SWITCH,
  TEXT,
  type Warn,
} from "../base/mod.ts";
import { statusOf, writeWholeFiles, writing } from "../base/io/mod.ts";
import { manifestText, SITE_FILES, SiteFolder } from "../batch/mod.ts";
import { SlurmRefusal } from "../inspect/mod.ts";
import { Aliases } from "./aliases.ts";
import { writeConfiguration } from "./configuration.ts";
import { jobOf, JOBS_HEADER, jobsBetween, JobWriter } from "./jobs.ts";
import { askDatabaseSettings, askSettings, askTable, type Fields } from "./queries.ts";
import {
  ASSOCIATION_COLUMNS,
  EVENT_COLUMNS,
  pastReservations,
  periodOf,
  presentReservations,
  QOS_COLUMNS,
  reservationsText,
  tableText,
  USAGE_COLUMNS,
} from "./tables.ts";
import { usageAt } from "./usage.ts";

/** The period that `snapshot` saves, and where. Dates are on the clock of the login node. */
export interface SnapshotOptions {
  /** Such as `2026-01-01` or `2026-01-01T08:00`. */
  readonly since: string;
  /** By default, now. */
  readonly until?: string;
  /** A new or empty folder, or that of an earlier snapshot. */
  readonly output: string;
  /** Keeps the names of users, accounts, jobs and reservations. */
  readonly keepNames?: boolean;
}

/** What `snapshot` saved. */
export interface SnapshotResult {
  readonly output: string;
  readonly nodes: number;
  readonly jobs: number;
  /** The partitions and QOS that got another name, since theirs may hold a person's. */
  readonly renamed: readonly (readonly [name: string, alias: string])[];
}

export const SNAPSHOT_TYPES: OptionTypes<SnapshotOptions> = {
  since: { ...TEXT, isRequired: true },
  until: TEXT,
  output: { ...PATH, isRequired: true },
  keepNames: SWITCH,
};

export async function takeSnapshot(
  options: SnapshotOptions,
  { warn }: { warn: Warn },
): Promise<SnapshotResult> {
  checkOptions(options, SNAPSHOT_TYPES);
  const { output, keepNames = false } = options, { since, until } = readPeriod(options);
  refuseForeignFolder(output);
  const settings = await askSettings(), cluster = settings.ClusterName ?? "";
  await requireAllJobs(settings, warn);
  const ifAllowed = (what: string, rows: Promise<Fields[]>) =>
    rows.catch((error) => {
      if (!(error instanceof SlurmRefusal)) throw error;
      warn(`The snapshot has no ${what}, since ${error.message}`);
      return [];
    });
  // Without the limits that they inherit, which would hide a change to their parents.
  const ownLimits = [`clusters=${cluster}`, "WOPLimits"];
  const associations = await askTable("associations", ASSOCIATION_COLUMNS, ...ownLimits);
  const qos = await askTable("qos", QOS_COLUMNS), period = periodOf(cluster, since, until);
  const events = await ifAllowed(
    "outages",
    askTable("events", EVENT_COLUMNS, "event=node", ...period),
  );
  const reservations = [
    ...await ifAllowed("present reservations", presentReservations()),
    ...await ifAllowed("past reservations", pastReservations(period)),
  ];
  const aliases = new Aliases(keepNames);
  const learnNames = ({ User, Account }: Fields) =>
    [User, Account].forEach((it) => aliases.learn(it));
  associations.forEach(learnNames);
  const jobs = await jobsBetween(since, until, learnNames);
  if (jobs.length === 0) {
    throw new InputError("No job waited or ran in this period: give an earlier date", {
      file: "--since",
    });
  }
  const site = await writeConfiguration(settings, aliases, warn),
    writer = new JobWriter(aliases, site);
  const { priority } = site.parameters;
  const usage = priority ? await ifAllowed("initial usage", usageAt(since, priority, qos)) : [];
  // The log comes first, so that people are numbered in the order of their first jobs.
  jobs.forEach((held, at) => jobs[at] = writer.lineOf(jobOf(held)));
  const texts: Record<keyof typeof SITE_FILES, string | string[]> = {
    jobs: [JOBS_HEADER, ...jobs],
    configuration: site.configuration,
    topology: site.topology,
    associations: tableText(ASSOCIATION_COLUMNS, associations, aliases),
    qos: tableText(QOS_COLUMNS, qos, aliases),
    events: tableText(EVENT_COLUMNS, events, aliases),
    usage: tableText(USAGE_COLUMNS, usage, aliases),
    reservations: reservationsText(reservations, aliases),
    manifest: manifestText({ since, until, timeZone: Temporal.Now.timeZoneId() }),
  };
  writing(
    output,
    "site",
    () => Deno.mkdirSync(output, { recursive: true, mode: keepNames ? 0o700 : 0o777 }),
  );
  const kinds = Object.keys(texts) as (keyof typeof texts)[];
  writeWholeFiles("site", kinds.map((kind) => [join(output, SITE_FILES[kind]), texts[kind]]));
  return { output, nodes: site.nodeCount, jobs: jobs.length, renamed: aliases.renamed() };
}

function readPeriod(options: SnapshotOptions): { since: number; until: number } {
  const read = (name: "since" | "until") => {
    try {
      const date = Temporal.PlainDateTime.from(options[name]!).toZonedDateTime(
        Temporal.Now.timeZoneId(),
      );
      return Math.floor(date.epochMilliseconds / 1000);
    } catch {
      throw new InputError(
        `Cannot read "${options[name]}": write 2026-01-31, or 2026-01-31T08:00`,
        { file: `--${name}` },
      );
    }
  };
  const now = Math.ceil(Date.now() / 1000), since = read("since");
  const until = options.until === undefined ? now : Math.min(now, read("until"));
  if (since > 0 && since < until) return { since, until };
  throw new InputError("The period is empty: give a date before its end, and before now", {
    file: "--since",
  });
}

/** The site's own `slurm.conf` must never be written over. */
function refuseForeignFolder(path: string): void {
  const status = statusOf(path);
  if (status === undefined) return;
  // Reading the manifest refuses another program's file of that name.
  if (statusOf(join(path, SITE_FILES.manifest))) return void new SiteFolder(path);
  if (status.isDirectory && writing(path, "site", () => [...Deno.readDirSync(path)]).length === 0) {
    return;
  }
  throw new InputError("This holds something other than a snapshot: name a new folder", {
    file: path,
  });
}

/** Slurm leaves out what is private without a word, and a log of one user's jobs would look whole. */
async function requireAllJobs(settings: Fields, warn: Warn): Promise<void> {
  if (!settings.AccountingStorageType?.endsWith("slurmdbd")) {
    throw new SurroundingsError("This Slurm keeps no log of its jobs: it needs slurmdbd");
  }
  const { PrivateData = "" } = await askDatabaseSettings().catch(() => settings);
  const hidden = PrivateData.split(",").filter((it) =>
    /^(jobs|accounts|users|events|reservations)$/.test(it)
  );
  if (hidden.length === 0 || Deno.uid() === 0) return;
  const { username } = process.getBuiltinModule("node:os").userInfo();
  const [user] = await askTable("user", ["AdminLevel"], `names=${username}`);
  if (
    /^(oper|admin)/i.test(user?.AdminLevel ?? "") || settings.SlurmUser?.startsWith(`${username}(`)
  ) return;
  const fix = "ask one of Slurm's operators to take the snapshot";
  if (!hidden.includes("jobs")) {
    return warn(`Slurm shows you only your own ${hidden.join(" and ")}: ${fix}`);
  }
  throw new SurroundingsError(`Slurm shows you only your own jobs, by PrivateData=jobs: ${fix}`);
}
