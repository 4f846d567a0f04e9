/** Spells requests as Batsim 5 does in JSON. Dates keep every digit. */

import { basename } from "@std/path";
import { InputError } from "../../../base/mod.ts";
import type { Progress, Request, Resources, SchedulerEvent } from "../../messages.ts";
import type { Profile } from "../../workload/model.ts";
import { encodeProfile, extraDataOf } from "./profiles.ts";

type EventOf<Type> = Extract<SchedulerEvent, { readonly type: Type }>;

/** When the scheduler wants to be sent profiles. */
interface Forwards {
  readonly atStart: boolean;
  readonly onSubmission: boolean;
  readonly onKill: boolean;
}

/** How the run was started. */
interface Setting {
  readonly arguments: readonly string[];
  readonly context: string;
}

const quoted = JSON.stringify;

export class RequestEncoder {
  /** Without a `setting`, the requests do not tell where or how the run was made. */
  constructor(private readonly forwards: Forwards, private readonly setting?: Setting) {}

  encode({ now, events }: Request): string {
    let list = "";
    for (const event of events) {
      const [type, fields] = this.#spell(event);
      if (list !== "") list += ",";
      list += `{"timestamp":${real(event.date)},"event_type":"${type}Event","event":${fields}}`;
    }
    return `{"now":${real(now)},"events":[${list}]}`;
  }

  #spell(event: SchedulerEvent): [type: string, fields: string] {
    switch (event.type) {
      case "begins":
        return ["SimulationBegins", quoted(this.#beginning(event))];
      case "submitted":
        return ["JobSubmitted", this.#submission(event)];
      case "completed":
        return [
          "JobCompleted",
          `{"job_id":${quoted(event.job.id)},"state":"${event.state}",` +
          `"return_code":${event.returnCode >>> 0}}`,
        ];
      case "killed":
        return ["JobsKilled", quoted(this.#killing(event))];
      case "pstate-changed":
        return event.manner === "jump"
          ? ["HostsPStateChanged", `{"host_ids":"${event.hosts}","pstate":${event.pstate}}`]
          : ["HostsTurnedOnOff", `{"host_ids":"${event.hosts}","state":${event.pstate}}`];
      case "wake-up":
        return [
          "RequestedCall",
          `{"call_me_later_id":${quoted(event.id)},"last_periodic_call":${event.isLast ?? false}}`,
        ];
      case "probe":
        return ["ProbeDataEmitted", quoted(emission(event))];
      case "external":
        return ["ExternalEventOccurred", quoted(occurrence(event))];
      case "no-more-jobs":
        return ["AllStaticJobsHaveBeenSubmitted", "{}"];
      case "no-more-events":
        return ["AllStaticExternalEventsHaveBeenInjected", "{}"];
      case "ends":
        return ["SimulationEnds", "{}"];
      default:
        throw new InputError(
          `Cannot tell the scheduler of the event "${event.type}" at date ${event.date}: ` +
            "Batsim 5's protocol has none like it. Use a scheduler of Batsim 4, or a plug-in",
        );
    }
  }

  #beginning({ resources, workloads }: EventOf<"begins">): object {
    const { computeCount, storageCount } = resources, { setting } = this;
    const profiles = this.forwards.atStart
      ? workloads.flatMap((it) => [...it.profiles.values()])
      : [];
    return {
      host_number: computeCount + storageCount,
      computation_host_number: computeCount,
      computation_hosts: hostList(resources, 0, computeCount),
      storage_host_number: storageCount,
      storage_hosts: hostList(resources, computeCount, storageCount),
      batsim_arguments: setting?.arguments ?? [],
      batsim_execution_context_json: setting?.context ?? "{}",
      workloads: workloads.map(({ name, file = "" }) => (
        { name, filename: setting || !file ? file : basename(file) }
      )),
      profiles: profiles.map(encodeProfile),
    };
  }

  #submission({ job }: EventOf<"submitted">): string {
    const { walltimeSeconds, profile } = job;
    const walltime = walltimeSeconds === Infinity ? "null" : real(walltimeSeconds);
    const rest = this.forwards.onSubmission ? `,"profile":${quoted(encodeProfile(profile))}` : "";
    return `{"job_id":${quoted(job.id)},"job":{"resource_request":${job.hostCount},` +
      `"walltime":${walltime},"extra_data":${quoted(extraDataOf(job.json))},"rigid":true,` +
      `"profile_id":${quoted(profile.name)}},"submission_time":${real(job.submitDate)}${rest}}`;
  }

  #killing({ jobs }: EventOf<"killed">): object {
    const stopped = jobs.filter(({ progress }) => progress !== undefined);
    const profiles = new Set(stopped.map(({ job }) => job.profile));
    return {
      job_ids: jobs.map(({ job }) => job.id),
      progresses: stopped.map(({ job, progress }) => (
        { job_id: job.id, wrapper: killProgress(job.profile, progress!) }
      )),
      ...this.forwards.onKill && { profiles: [...profiles].map(encodeProfile) },
    };
  }
}

/** A whole number gets a decimal, so that a reader without the schema takes it for a real. */
function real(value: number): string {
  return Number.isSafeInteger(value) ? `${value}.0` : `${value}`;
}

function hostList(resources: Resources, firstId: number, count: number): object[] {
  const pairs = (properties: Iterable<[string, string]>) =>
    Array.from(properties, ([key, value]) => ({ key, value }));
  return Array.from({ length: count }, (_, index) => {
    const id = firstId + index, kind = resources.kindOf(id), role = resources.roleOf(id);
    return {
      id,
      name: resources.nameOf(id),
      pstate: kind.initialPstate,
      pstate_count: kind.speeds.length,
      state: "IDLE",
      properties: pairs(role ? new Map(kind.properties).set("role", role) : kind.properties),
      zone_properties: pairs(kind.zoneProperties),
      core_count: kind.cores,
      computation_speed: kind.speeds,
    };
  });
}

function killProgress(profile: Profile, { fraction = -1, stepIndex = 0, step }: Progress): object {
  if (profile.kind !== "sequence") {
    return {
      kill_progress_type: "KillProgressAtomicProfile",
      kill_progress: { profile_id: profile.name, progress: fraction },
    };
  }
  const { steps } = profile, index = stepIndex % steps.length;
  return {
    kill_progress_type: "KillProgressSequentialProfile",
    kill_progress: {
      profile_id: profile.name,
      current_repetition: Math.floor(stepIndex / steps.length),
      current_task_index: index,
      current_task_progress: killProgress(steps[index]!, step!),
    },
  };
}

function emission({ id, hosts, joules }: EventOf<"probe">): object {
  return {
    probe_id: id,
    resources_type: "HostResources",
    resources: { host_ids: `${hosts}` },
    metrics: "Power",
    data_type: typeof joules === "number" ? "AggregatedProbeData" : "VectorialProbeData",
    data: { data: joules },
    manually_triggered: false,
    nb_emitted: 0,
    nb_triggered: 0,
  };
}

function occurrence({ json: { id, data } }: EventOf<"external">): object {
  return { id, external_event_type: "GenericExternalEvent", external_event: { data } };
}
