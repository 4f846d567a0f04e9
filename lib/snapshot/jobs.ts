/** The log of a snapshot. */

import { expandHostList, survives } from "../base/mod.ts";
import {
  itemsOf,
  readGpus,
  readSubmitLine,
  type SubmitOptions,
  writeSubmitLine,
} from "../batch/mod.ts";
import type { Aliases } from "./aliases.ts";
import type { ConfTexts } from "./configuration.ts";
import { ask, askJobs, type Fields, fieldsOf, piecesOf } from "./queries.ts";

/** `Constraints` may hold the separator, so it comes last. */
const COLUMNS = ("JobID JobIDRaw JobName User Account Partition QOS Submit Eligible Start End " +
  "ElapsedRaw Timelimit State NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES NodeList Reservation " +
  "SubmitLine Constraints").split(" ");

const SIZE = /^\d+(-\d+)?([KMGT]B?)?$/i;
/**
 * Slurm keeps no quotes, so the words of a comment can pass for options. Only a value of the right
 * form is kept.
 */
const FORMS: Readonly<Partial<Record<keyof SubmitOptions, RegExp>>> = {
  dependency: /^(after(any|ok|notok|corr)?|singleton|[\d_:+,?*])+$/,
  array: /^[\d,:%-]+$/,
  begin:
    /^(now\+\d+(seconds?|minutes?|hours?|days?|weeks?)?|[\dT:-]+|midnight|noon|tomorrow|fika|teatime)$/i,
  nice: /^(-?\d+)?$/,
  switches: /^[\d@:-]+$/,
  exclusive: /^(user|mcs|topo)?$/,
  requeue: /^$/,
  "no-requeue": /^$/,
  "spread-job": /^$/,
  contiguous: /^$/,
  "time-min": /^[\d:-]+$/,
  wrap: /^$/,
};

/** The jobs of a period. There may be millions, so each is held as one text of JSON. */
export async function jobsBetween(
  since: number,
  until: number,
  onJob: (job: Fields) => void,
): Promise<string[]> {
  // An older release lacks some columns.
  const offered = (await ask("sacct", "--helpformat")).toLowerCase().split(/\s+/);
  const columns = COLUMNS.filter((name) => offered.includes(name.toLowerCase()));
  const jobs: string[] = [];
  let earlier = new Set<string>();
  for (const [start, end] of piecesOf(since, until)) {
    // A job comes in each piece in which it waited or ran.
    const keys = new Set<string>();
    for (const job of await askJobs(columns, start, end)) {
      const key = `${job.JobID} ${job.Submit}`;
      keys.add(key);
      if (earlier.has(key)) continue;
      onJob(job);
      jobs.push(JSON.stringify(COLUMNS.map((name) => job[name] ?? "")));
    }
    earlier = keys;
  }
  return jobs;
}

export function jobOf(held: string): Fields {
  return fieldsOf(COLUMNS, JSON.parse(held));
}

export const JOBS_HEADER = `${COLUMNS.join("|")}\n`;

export class JobWriter {
  constructor(private readonly aliases: Aliases, private readonly site: ConfTexts) {}

  lineOf(job: Fields): string {
    const { aliases } = this, options = readSubmitLine(job.SubmitLine ?? "");
    const row: Fields = {
      ...job,
      JobName: aliases.personal("job", job.JobName),
      User: aliases.personal("user", job.User),
      Account: aliases.personal("account", job.Account),
      Partition: aliases.shared("partition", job.Partition),
      QOS: aliases.shared("qos", job.QOS),
      // A cancellation names who did it.
      State: job.State!.split(" ")[0]!,
      ReqTRES: aliases.resources(job.ReqTRES),
      AllocTRES: aliases.resources(job.AllocTRES),
      NodeList: job.NodeList!.includes(" ")
        ? job.NodeList!
        : aliases.hostList("node", job.NodeList),
      Reservation: aliases.personal("reservation", job.Reservation),
      SubmitLine: job.SubmitLine ? writeSubmitLine(this.#cleaned(options)) : "",
      Constraints: aliases.features(job.Constraints),
    };
    return `${COLUMNS.map((name) => row[name] ?? "").join("|")}\n`;
  }

  /** The rest of a command may hold paths, names and passwords, even where names are kept. */
  #cleaned(options: SubmitOptions): SubmitOptions {
    const entries = Object.entries(options) as [keyof SubmitOptions, string][];
    const cleaned = entries.map(([name, value]) => [name, this.#cleanedValue(name, value)]);
    return Object.fromEntries(cleaned.filter(([, value]) => value !== undefined));
  }

  #cleanedValue(name: keyof SubmitOptions, value: string): string | undefined {
    const { aliases, site } = this;
    if (name === "licenses") return aliases.licences(value);
    if (name === "prefer" || name === "deadline") return "withheld";
    if (name === "partition") {
      return aliases.shared(
        name,
        itemsOf(value).filter((it) => site.partitionNames.has(it)).join(),
      ) || undefined;
    }
    if (name === "nodelist" || name === "exclude") {
      let areNodes = false;
      survives(
        () => areNodes = expandHostList(value).every((it) => site.nodeNames.has(it)),
        () => {},
      );
      return areNodes && value ? aliases.hostList("node", value) : undefined;
    }
    if (name === "gres" || name.startsWith("gpus")) {
      const prefix = name === "gres" ? "" : "gpu:",
        [gpus] = readGpus(aliases.resources(prefix + value));
      if (gpus === undefined || !(gpus.type === "" || site.gpuTypes.has(gpus.type))) {
        return undefined;
      }
      return [prefix ? "" : "gpu", gpus.type, `${gpus.count}`].filter(Boolean).join(":");
    }
    return (FORMS[name] ?? SIZE).test(value) && name !== "constraint" ? value : undefined;
  }
}
