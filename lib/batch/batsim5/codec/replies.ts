/** Reads replies as Batsim 5 spells them in JSON. A field that has its default may be left out. */

import { MessageFields } from "../../protocol/fields.ts";
import type { Decision, Probe, Reply, Spot } from "../../messages.ts";
import { fullName } from "../../workload/dynamic.ts";
import { decodeProfile } from "./profiles.ts";

type Undated<Each> = Each extends unknown ? Omit<Each, "date"> : never;
type Order = Undated<Decision>;

const READERS: Readonly<Record<string, (fields: MessageFields) => Order>> = {
  ExecuteJobEvent: execution,
  RejectJobEvent: (fields) => ({ type: "reject", jobId: fields.text("job_id") }),
  KillJobsEvent: (fields) => (
    { type: "kill", jobIds: fields.texts("job_ids"), isAlwaysAnswered: true }
  ),
  RegisterProfileEvent: profileRegistration,
  RegisterJobEvent: jobRegistration,
  FinishRegistrationEvent: () => ({ type: "finish-registration" }),
  CallMeLaterEvent: call,
  StopCallMeLaterEvent: (fields) => (
    { type: "stop-periodic", id: fields.text("call_me_later_id"), isProbe: false }
  ),
  CreateProbeEvent: probeCreation,
  StopProbeEvent: (fields) => (
    { type: "stop-periodic", id: fields.text("probe_id"), isProbe: true }
  ),
  ChangeHostsPStateEvent: (fields) => ({
    type: "set-pstate",
    hosts: fields.hosts("host_ids"),
    pstate: count(fields, "pstate"),
    manner: "jump",
  }),
  TurnOnOffHostsEvent: (fields) => ({
    type: "set-pstate",
    hosts: fields.hosts("host_ids"),
    pstate: count(fields, "state"),
    manner: "switch",
  }),
  ForceSimulationStopEvent: () => ({ type: "force-stop" }),
};
const EVENT_TYPES = Object.keys(READERS);

const AGGREGATIONS = {
  NoResourcesAggregation: "list",
  Sum: "sum",
  ArithmeticMean: "mean",
} as const;

/** Checks the form alone, and throws `ProtocolError`. The simulation judges the decisions. */
export function decodeReply(json: unknown): Reply {
  const reply = new MessageFields(json, "");
  const dateIn = (fields: MessageFields, key: string) => fields.has(key) ? fields.date(key) : 0;
  const decisions = listed(reply, "events").map((event): Decision => {
    const name = event.choice("event_type", EVENT_TYPES), date = dateIn(event, "timestamp");
    return Object.assign(READERS[name]!(event.child("event")), { date, name });
  });
  return { now: dateIn(reply, "now"), decisions, json };
}

function listed(fields: MessageFields, key: string): MessageFields[] {
  return (fields.json[key] ?? undefined) === undefined ? [] : fields.children(key);
}

function count(fields: MessageFields, key: string, least = 0): number {
  const value = fields.has(key) ? fields.whole(key) : 0;
  return value >= least ? value : fields.refuse(key, `a whole number from ${least} up`);
}

/** The member of the union `key`, which must be of one of `types`. */
function member(fields: MessageFields, key: string, ...types: string[]): MessageFields {
  fields.choice(`${key}_type`, types);
  return fields.child(key);
}

function execution(fields: MessageFields): Order {
  const { hosts, executors } = spot(fields.child("allocation"));
  const overrides = listed(fields, "profile_allocation_override")
    .map((override) => [override.text("profile_id"), spot(override)] as const);
  const storages = listed(fields, "storage_placement")
    .map((storage) => [storage.text("storage_name"), count(storage, "host_id")] as const);
  return {
    type: "execute",
    jobId: fields.text("job_id"),
    hosts,
    layout: { executors, overrides: new Map(overrides) },
    storageMapping: storages.length > 0 ? new Map(storages) : undefined,
  };
}

function spot(fields: MessageFields): Spot {
  const hosts = fields.hosts("host_allocation"), custom = "CustomExecutorToHostMapping";
  const placement = member(
    fields,
    "executor_placement",
    "PredefinedExecutorPlacementStrategyWrapper",
    custom,
  );
  if (fields.json.executor_placement_type === custom) {
    const positions = placement.list("mapping");
    if (!positions.every(Number.isInteger)) placement.refuse("mapping", "a list of whole numbers");
    return { hosts, executors: positions as number[] };
  }
  const spread = "SpreadOverHostsFirst";
  const strategy = placement.choice("strategy", [spread, "FillOneHostCoresFirst"], spread);
  return { hosts, executors: strategy === spread ? "spread" : "fill" };
}

/** The workload that the id in `key` starts with. */
function workloadIn(fields: MessageFields, key: string): string {
  return /^([^!]+)!./s.exec(fields.text(key))?.[1] ?? fields.refuse(key, "WORKLOAD!NAME");
}

function profileRegistration(fields: MessageFields): Order {
  const wrapper = fields.child("profile"), workloadName = workloadIn(wrapper, "id");
  const profile = decodeProfile(wrapper, workloadName);
  return { type: "register-profile", workloadName, profileName: wrapper.text("id"), profile };
}

function jobRegistration(fields: MessageFields): Order {
  const job = fields.child("job"), { resource_request: res, walltime, extra_data } = job.json;
  const profile = fullName(workloadIn(fields, "job_id"), job.text("profile_id"));
  return {
    type: "register-job",
    jobId: fields.text("job_id"),
    job: { res, walltime: walltime ?? -1, profile, extra_data: extra_data ?? "" },
    isUndated: true,
  };
}

function call(fields: MessageFields): Order {
  const id = fields.text("call_me_later_id"), when = member(fields, "when", "OneShot", "Periodic");
  if (fields.json.when_type === "Periodic") return periodic(id, when, undefined);
  return { type: "call-later", id, wakeDate: count(when, "time") / unitsPerSecond(when) };
}

function unitsPerSecond(trigger: MessageFields): number {
  return trigger.choice("time_unit", ["Second", "Millisecond"], "Second") === "Second" ? 1 : 1000;
}

function periodic(id: string, trigger: MessageFields, probe: Probe | undefined): Order {
  if (count(trigger, "offset") !== 0) trigger.refuse("offset", "0, as Batsim 5 defines no other");
  const mode = member(trigger, "mode", "Infinite", "FinitePeriodNumber");
  return {
    type: "start-periodic",
    id,
    periodMilliseconds: count(trigger, "period", 1) * (1000 / unitsPerSecond(trigger)),
    count: trigger.json.mode_type === "Infinite" ? Infinity : count(mode, "nb_periods", 1),
    probe,
  };
}

/** Batsim 5 defines one probe, of joules since date 0. It heeds no smoothing and no filter. */
function probeCreation(fields: MessageFields): Order {
  fields.choice("metrics", ["Power"], "Power");
  const accumulation = member(fields, "data_accumulation_strategy", "ProbeDataAccumulation");
  member(accumulation, "reset_mode", "NoReset");
  const aggregation = fields.choice(
    "resources_aggregation_function_type",
    Object.keys(AGGREGATIONS) as (keyof typeof AGGREGATIONS)[],
  );
  const hosts = member(fields, "resources", "HostResources").hosts("host_ids");
  const policy = member(fields, "measurement_triggering_policy", "TemporalTriggerWrapper");
  const trigger = member(policy, "temporal_trigger", "Periodic");
  return periodic(fields.text("probe_id"), trigger, { hosts, gives: AGGREGATIONS[aggregation] });
}
