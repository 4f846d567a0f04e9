/** Puts a site together from its configuration, its jobs and what the options change. */

import { InputError, type Warn } from "../../base/mod.ts";
import { type Calendar, describeDate } from "../logs/calendar.ts";
import type { Workload } from "../workload/model.ts";
import { AssociationTree } from "./associations.ts";
import type { Configuration } from "./conf/read.ts";
import type { Outage, Reservation, Site } from "./model.ts";
import type { SiteOptions } from "./options.ts";
import type { Overrides } from "./overrides.ts";
import { readMaintenance } from "./periods.ts";
import { readQosList } from "./qos.ts";

export interface Parts {
  readonly source: string;
  readonly configuration: Configuration;
  readonly overrides: Overrides;
  /** Without them, each user of the workloads gets one. */
  readonly associations?: AssociationTree;
  readonly workloads: readonly Workload[];
  readonly calendar: Calendar | undefined;
  readonly qosFile?: string | undefined;
  readonly reservations?: readonly Reservation[];
  readonly outages?: readonly Outage[];
}

export function assembleSite(parts: Parts, { maintenance = [] }: SiteOptions, warn: Warn): Site {
  const { configuration, overrides, workloads, calendar } = parts;
  const { associations = new AssociationTree(undefined, undefined) } = parts;
  const { nodes, partitions, switches, parameters } = configuration;
  const qosNames = new Set(["normal", ...partitions.flatMap(({ qos }) => qos ?? [])]);
  for (const { jobs } of workloads) {
    for (const { submission: { user, account, partition, qos } = {} } of jobs) {
      if (user !== undefined) associations.ensure(user, account, partition);
      if (qos !== undefined) qosNames.add(qos);
    }
  }
  const windows = maintenance.map((it) => readMaintenance(it, configuration, calendar));
  const site = {
    source: parts.source,
    calendarStart: calendar?.start ?? 0,
    ...{ nodes, partitions, switches, parameters },
    associations: associations.list(overrides),
    qos: readQosList(parts.qosFile, qosNames, overrides),
    reservations: [...parts.reservations ?? [], ...windows],
    outages: parts.outages ?? [],
  };
  overrides.checkAllModelled(configuration.omissions);
  warnOfIdleSettings(site, overrides, warn);
  windows.forEach((window, at) => checkWindow(window, maintenance[at]!, parts, warn));
  return site;
}

function warnOfIdleSettings({ parameters }: Site, { keys }: Overrides, warn: Warn): void {
  const { priority, backfill, enforcesLimits } = parameters;
  const idle = [
    [priority, /^(Priority(?!Type|Tier)|FairShare|Shares?$)/i, "PriorityType=priority/multifactor"],
    [backfill, /^bf_(?!interval)/i, "SchedulerType=sched/backfill"],
    [enforcesLimits, /^(Grp|Max(TRES|Jobs|Submit|Wall))/i, "AccountingStorageEnforce=limits"],
  ] as const;
  for (const [isUsed, pattern, needed] of idle) {
    for (const key of isUsed ? [] : keys.filter((key) => pattern.test(key))) {
      warn(`${key} has no effect on this site: add --set ${needed}`, { file: "--set" });
    }
  }
}

/** A window that misses the jobs is a slip, such as the wrong year. */
function checkWindow(
  { start, end }: Reservation,
  written: string,
  { workloads, calendar }: Parts,
  warn: Warn,
): void {
  const lastDate = Math.max(0, ...workloads.map(({ jobs }) => jobs.at(-1)?.submitDate ?? 0));
  const [first, last] = [0, lastDate].map((date) => describeDate(calendar!.wallDateOf(date)));
  const place = { file: "--maintenance" };
  if (start > lastDate) warn(`"${written}" begins after the last submission, of ${last}`, place);
  if (end > 0) return;
  throw new InputError(
    `"${written}" is over before the first job, of ${first}: choose later dates`,
    place,
  );
}
