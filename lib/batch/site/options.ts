/** The options that name a site, and those that ask what a change would do to it. */

import { INPUT, InputError, numberIn, type OptionTypes, TEXT, TEXTS } from "../../base/mod.ts";
import type { Arguments, Option } from "../../base/flags/mod.ts";

const MOST_LOAD = 100;

/** A Slurm site to simulate, and the changes to try on it or on a log. */
export interface SiteOptions {
  /** A site's folder, as `snapshot` writes it. The scheduler is then `slurm` by default. */
  readonly site?: string;
  /** Each is `KEY=VALUE` as in `slurm.conf`, or `partition.NAME.KEY=VALUE` and the like. */
  readonly set?: readonly string[];
  /** Each is `PARTITION=+4`, `PARTITION=-4` or `PARTITION=+20%`. */
  readonly addNodes?: readonly string[];
  /** Each is `START/END` on the site's clock, and then `/PARTITION` or `/NODES` for only those. */
  readonly maintenance?: readonly string[];
  /** A time as Slurm writes it, such as `24:00:00`, or like `24h`. Longer jobs run in parts. */
  readonly maxWalltime?: string;
  /** Multiplies the work that is submitted, by copying or dropping jobs. */
  readonly load?: number;
}

export const SITE_TYPES: OptionTypes<SiteOptions> = {
  site: INPUT,
  set: TEXTS,
  addNodes: TEXTS,
  maintenance: TEXTS,
  maxWalltime: TEXT,
  load: {
    kind: "other",
    expected: `a factor above 0 and up to ${MOST_LOAD}`,
    accepts: (it) => typeof it === "number" && it > 0 && it <= MOST_LOAD,
  },
};

export const SITE_OPTIONS: readonly Option[] = [
  { name: "site", value: "DIR", help: "a Slurm site and its jobs, from prony snapshot" },
  { name: "set", value: "KEY=VALUE", repeatable: true, help: "change a setting of the site" },
  {
    name: "add-nodes",
    value: "PARTITION=+N",
    repeatable: true,
    help: "add or remove nodes, by count or as +20%",
  },
  {
    name: "maintenance",
    value: "START/END",
    repeatable: true,
    help: "drain the machine for these calendar dates",
  },
  { name: "max-walltime", value: "TIME", help: "run longer jobs in parts, each submitted anew" },
  { name: "load", value: "FACTOR", help: "scale the work, by copying or dropping jobs" },
];

export function readLoad(args: Arguments): Pick<SiteOptions, "load"> {
  const text = args.value("load");
  if (text === undefined) return {};
  const load = numberIn(text);
  if (SITE_TYPES.load.accepts(load)) return { load };
  throw new InputError(`--load takes ${SITE_TYPES.load.expected}, such as 1.2, not "${text}"`);
}

interface SchedulerChoice {
  readonly scheduler?: unknown;
  readonly schedulerCmd?: string;
  readonly schedulerLibrary?: string;
  readonly socketEndpoint?: string;
  readonly noSched?: boolean;
}

/** A site's scheduler is `slurm`, unless the options choose another. */
export function withSiteScheduler<Options extends SiteOptions & SchedulerChoice>(
  options: Options,
): Options {
  const { site, scheduler, schedulerCmd, schedulerLibrary, socketEndpoint, noSched } = options;
  const isChosen = scheduler || schedulerCmd || schedulerLibrary || socketEndpoint || noSched;
  return site === undefined || isChosen ? options : { ...options, scheduler: "slurm" };
}
