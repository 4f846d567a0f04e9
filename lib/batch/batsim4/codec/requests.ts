/** Spells requests as Batsim 4 does. */

import { formatFixed, InputError } from "../../../base/mod.ts";
import { spellingOf } from "../../../base/formats/mod.ts";
import type { Progress, Request, Resources, Rules, SchedulerEvent } from "../../messages.ts";
import type { Workload } from "../../workload/model.ts";
import { NESTING_LIMIT } from "../../protocol/fields.ts";

type EventOf<Type> = Extract<SchedulerEvent, { readonly type: Type }>;

const quoted = JSON.stringify;

/** Spells a number, given its `spellingOf`. */
type Spell = (value: number, written: string | undefined) => string;

const asWritten: Spell = (value, written) => written ?? quoted(value);
/** Schedulers insist on an integer, even where the file has `2.0`. */
const asCount: Spell = (value) => quoted(value);
/** Six decimals unless it was written as an integer, so that a scheduler reads what Batsim sends. */
const asAmount: Spell = (value, written) => {
  const text = asWritten(value, written);
  return /^-?\d+$/.test(text) || !Number.isFinite(value) ? text : real(value);
};

/** The numeric fields that the format defines. Any other is the user's own. */
type KnownFields = ReadonlyMap<string, Spell>;

function knownFields(counts: string, amounts: string): KnownFields {
  const entries = (keys: string, spell: Spell) =>
    (keys.match(/\w+/g) ?? []).map((key) => [key, spell] as const);
  return new Map([...entries(counts, asCount), ...entries(amounts, asAmount)]);
}

const JOB_FIELDS = knownFields("res smpi_ranks_to_hosts_mapping", "subtime walltime");
const PROFILE_FIELDS = knownFields(
  "repeat ret",
  "delay cpu com bytes_to_read bytes_to_write nb_bytes sleeptime polltime",
);
const EVENT_FIELDS = knownFields("", "timestamp");

/** Encodes the requests of one simulation, in order. */
export class RequestEncoder {
  #forwardsProfiles = false;

  constructor(private readonly showPath = (workloadPath: string) => workloadPath) {}

  encode({ now, events }: Request): string {
    let list = "";
    for (const event of events) {
      const [type, data] = this.#spell(event);
      if (list !== "") list += ",";
      list += `{"timestamp":${real(event.date)},"type":"${type}","data":${data}}`;
    }
    return `{"now":${real(now)},"events":[${list}]}`;
  }

  #spell(event: SchedulerEvent): [type: string, data: string] {
    switch (event.type) {
      case "begins":
        this.#forwardsProfiles = event.rules.forwardsProfiles;
        return ["SIMULATION_BEGINS", beginning(event, this.showPath)];
      case "submitted": {
        const { id, json, profile } = event.job;
        const rest = this.#forwardsProfiles
          ? `,"profile":${forwarded(profile.json, PROFILE_FIELDS)}`
          : "";
        const job = forwarded({ ...json, id }, JOB_FIELDS);
        return ["JOB_SUBMITTED", `{"job_id":${quoted(id)},"job":${job}${rest}}`];
      }
      case "completed":
        return [
          "JOB_COMPLETED",
          `{"job_id":${quoted(event.job.id)},"job_state":"${event.state}",` +
          `"return_code":${event.returnCode},"alloc":"${event.hosts}"}`,
        ];
      case "killed":
        return ["JOB_KILLED", killing(event)];
      case "pstate-changed":
        return [
          "RESOURCE_STATE_CHANGED",
          `{"resources":"${event.hosts}","state":"${event.pstate}"}`,
        ];
      case "energy":
        return ["ANSWER", `{"consumed_energy":${real(event.joules)}}`];
      case "available":
      case "unavailable":
        return ["NOTIFY", `{"type":"event_machine_${event.type}","resources":"${event.hosts}"}`];
      case "external":
        return ["NOTIFY", forwarded(event.json, EVENT_FIELDS)];
      case "job-message":
        return ["FROM_JOB_MSG", forwarded({ job_id: event.job.id, msg: event.message })];
      case "no-more-jobs":
        return ["NOTIFY", '{"type":"no_more_static_job_to_submit"}'];
      case "no-more-events":
        return ["NOTIFY", '{"type":"no_more_external_event_to_occur"}'];
      case "wake-up":
        return ["REQUESTED_CALL", "{}"];
      case "ends":
        return ["SIMULATION_ENDS", "{}"];
      case "probe":
        throw new Error("Broken invariant: only a scheduler of Batsim 5 creates probes");
    }
  }
}

/** Six decimals, as C's `printf` gives them. */
export function real(value: number): string {
  return Number.isSafeInteger(value) ? `${value}.000000` : formatFixed(value, 6);
}

/** An object or a list from a user's file. `spell` is for the numbers that are not `known`. */
export function forwarded(json: object, known?: KnownFields, spell = asWritten, depth = 0): string {
  if (depth > NESTING_LIMIT) {
    throw new InputError(
      `Cannot send the scheduler a job, profile or event nested over ${NESTING_LIMIT} deep: ` +
        "flatten its custom fields",
    );
  }
  const member = (key: string | number, value: unknown, spell: Spell): string => {
    if (typeof value === "number") return spell(value, spellingOf(json, key));
    if (typeof value !== "object" || value === null) return quoted(value) ?? "null";
    return forwarded(value, undefined, spell, depth + 1);
  };
  if (Array.isArray(json)) return `[${json.map((item, at) => member(at, item, spell)).join()}]`;
  let members = "";
  for (const [key, value] of Object.entries(json)) {
    if (value === undefined) continue;
    if (members !== "") members += ",";
    members += `${quoted(key)}:${member(key, value, known?.get(key) ?? spell)}`;
  }
  return `{${members}}`;
}

function beginning(
  { resources, rules, workloads }: EventOf<"begins">,
  showPath: (path: string) => string,
): string {
  const { computeCount, storageCount } = resources;
  const byWorkload = (describe: (workload: Workload) => unknown) =>
    Object.fromEntries(workloads.map((workload) => [workload.name, describe(workload)]));
  const head = quoted({
    nb_resources: computeCount + storageCount,
    nb_compute_resources: computeCount,
    nb_storage_resources: storageCount,
    allow_compute_sharing: rules.computeSharing,
    allow_storage_sharing: rules.storageSharing,
    config: configuration(rules),
    compute_resources: hostList(resources, 0, computeCount),
    storage_resources: hostList(resources, computeCount, storageCount),
    workloads: byWorkload(({ file }) => showPath(file ?? "")),
  });
  const profiles = workloads.map(({ name, profiles }) => {
    const members = Array.from(
      profiles,
      ([name, { json }]) => `${quoted(name)}:${forwarded(json, PROFILE_FIELDS)}`,
    );
    return `${quoted(name)}:{${members.join()}}`;
  });
  return `${head.slice(0, -1)},"profiles":{${profiles.join()}}}`;
}

function configuration(rules: Rules): object {
  return {
    "redis-enabled": false,
    "redis-hostname": "127.0.0.1",
    "redis-port": 6379,
    "redis-prefix": "default",
    "profiles-forwarded-on-submission": rules.forwardsProfiles,
    "dynamic-jobs-enabled": rules.dynamicJobs,
    "dynamic-jobs-acknowledged": rules.acknowledgesDynamicJobs,
    "profile-reuse-enabled": rules.profileReuse,
    "sched-config": rules.schedulerConfig,
    "forward-unknown-events": rules.forwardsUnknownEvents,
  };
}

function hostList(resources: Resources, firstId: number, count: number): object[] {
  return Array.from({ length: count }, (_, index) => {
    const id = firstId + index, kind = resources.kindOf(id);
    return {
      id,
      name: resources.nameOf(id),
      state: "idle",
      properties: { ...Object.fromEntries(kind.properties), role: resources.roleOf(id) },
      zone_properties: Object.fromEntries(kind.zoneProperties),
    };
  });
}

function killing({ jobs }: EventOf<"killed">): string {
  const trees = jobs.flatMap(({ job, progress }) =>
    progress === undefined ? [] : `${quoted(job.id)}:${progressTree(progress)}`
  );
  return `{"job_ids":${quoted(jobs.map(({ job }) => job.id))},"job_progress":{${trees.join()}}}`;
}

function progressTree({ profileName, fraction, stepIndex, step }: Progress): string {
  const name = `"profile_name":${quoted(profileName)}`;
  if (fraction !== undefined) return `{${name},"progress":${real(fraction)}}`;
  const current = step === undefined ? "" : `,"current_task":${progressTree(step)}`;
  return `{${name},"current_task_index":${stepIndex ?? -1}${current}}`;
}
