/** Replies as Batsim 4 spells them, to and from JSON. Dates keep every digit. */

import type { Decision, IoJob, Reply } from "../../messages.ts";
import type { Share } from "../../workload/demand.ts";
import { MessageFields } from "../../protocol/fields.ts";

const TYPES = "EXECUTE_JOB, REJECT_JOB, KILL_JOB, CALL_ME_LATER, SET_RESOURCE_STATE, QUERY, " +
  "REGISTER_PROFILE, REGISTER_JOB, NOTIFY, SET_JOB_METADATA, CHANGE_JOB_STATE or TO_JOB_MSG";

/** Checks the form alone, and throws `ProtocolError`. The simulation judges the decisions. */
export function decodeReply(json: unknown): Reply {
  const reply = new MessageFields(json, "");
  const now = reply.date("now"), decisions: Decision[] = [];
  for (const event of reply.children("events")) {
    // Batsim accepts an estimate of a waiting time, and does nothing with it.
    if (event.text("type") !== "ANSWER") decisions.push(decodeDecision(event));
  }
  return { now, decisions };
}

function decodeDecision(event: MessageFields): Decision {
  const date = event.date("timestamp"), data = event.child("data");
  switch (event.text("type")) {
    case "EXECUTE_JOB":
      return decodeExecution(date, data);
    case "REJECT_JOB":
      return { date, type: "reject", jobId: data.text("job_id") };
    case "KILL_JOB":
      return {
        date,
        type: "kill",
        jobIds: data.texts("job_ids"),
        ...data.json.requeue === true && { requeues: true },
        ...data.json.suspend === true && { suspends: true },
      };
    case "CALL_ME_LATER":
      return { date, type: "call-later", wakeDate: data.date("timestamp") };
    case "SET_RESOURCE_STATE":
      return {
        date,
        type: "set-pstate",
        hosts: data.hosts("resources"),
        pstate: data.whole("state"),
      };
    case "QUERY":
      if (Object.keys(data.child("requests").json).join() !== "consumed_energy") {
        data.refuse("requests", '{"consumed_energy":{}}');
      }
      return { date, type: "query-energy" };
    case "REGISTER_PROFILE":
      return {
        date,
        type: "register-profile",
        workloadName: data.text("workload_name"),
        profileName: data.text("profile_name"),
        profile: data.object("profile"),
      };
    case "REGISTER_JOB":
      return { date, type: "register-job", jobId: data.text("job_id"), job: data.object("job") };
    case "NOTIFY":
      return { date, type: decodeNotice(data) };
    case "SET_JOB_METADATA":
      return {
        date,
        type: "set-metadata",
        jobId: data.text("job_id"),
        metadata: data.text("metadata"),
      };
    case "CHANGE_JOB_STATE":
      return {
        date,
        type: "change-state",
        jobId: data.text("job_id"),
        state: data.text("job_state"),
      };
    case "TO_JOB_MSG":
      return { date, type: "job-message", jobId: data.text("job_id"), message: data.text("msg") };
    default:
      return event.refuse("type", `one of Batsim 4's: ${TYPES}`);
  }
}

function decodeNotice(data: MessageFields): "finish-registration" | "continue-registration" {
  const type = data.text("type");
  if (type === "registration_finished") return "finish-registration";
  if (type === "continue_registration") return "continue-registration";
  return data.refuse("type", "registration_finished or continue_registration");
}

function decodeExecution(date: number, data: MessageFields): Decision {
  const optional = <T>(key: string, decode: (fields: MessageFields) => T) =>
    data.has(key) ? decode(data.child(key)) : undefined;
  return {
    date,
    type: "execute",
    jobId: data.text("job_id"),
    hosts: data.hosts("alloc"),
    shares: data.has("shares") ? data.children("shares").map(decodeShare) : undefined,
    mapping: optional(
      "mapping",
      (map) => Object.keys(map.json).map((_, index) => map.whole(`${index}`)),
    ),
    storageMapping: optional(
      "storage_mapping",
      (map) => new Map(Object.keys(map.json).map((label) => [label, map.whole(label)])),
    ),
    ioJob: optional("additional_io_job", decodeIoJob),
  };
}

/** Shares are prony's addition to the protocol, so that a recording can hold them. */
function decodeShare(share: MessageFields): Share {
  const amount = (key: string) =>
    share.whole(key) >= 0 ? share.whole(key) : share.refuse(key, "0 or more");
  return { cores: amount("cores"), memory: amount("memory"), gpus: amount("gpus") };
}

function decodeIoJob(job: MessageFields): IoJob {
  return {
    hosts: job.hosts("alloc"),
    profileName: job.text("profile_name"),
    profile: job.has("profile") ? job.object("profile") : undefined,
  };
}

export function encodeReply({ now, decisions }: Reply): string {
  const events = decisions.map((decision) => {
    const [type, data] = spell(decision);
    return { timestamp: decision.date, type, data };
  });
  return JSON.stringify({ now, events });
}

function spell(decision: Decision): [type: string, data: object] {
  switch (decision.type) {
    case "execute": {
      const { jobId, hosts, shares, mapping, storageMapping, ioJob } = decision;
      return ["EXECUTE_JOB", {
        job_id: jobId,
        alloc: hosts,
        shares,
        mapping: mapping && { ...mapping },
        storage_mapping: storageMapping && Object.fromEntries(storageMapping),
        additional_io_job: ioJob &&
          { alloc: ioJob.hosts, profile_name: ioJob.profileName, profile: ioJob.profile },
      }];
    }
    case "reject":
      return ["REJECT_JOB", { job_id: decision.jobId }];
    case "kill":
      return ["KILL_JOB", {
        job_ids: decision.jobIds,
        ...decision.requeues && { requeue: true },
        ...decision.suspends && { suspend: true },
      }];
    case "call-later":
      return ["CALL_ME_LATER", { timestamp: decision.wakeDate }];
    case "set-pstate":
      return ["SET_RESOURCE_STATE", { resources: decision.hosts, state: `${decision.pstate}` }];
    case "query-energy":
      return ["QUERY", { requests: { consumed_energy: {} } }];
    case "register-profile":
      return ["REGISTER_PROFILE", {
        workload_name: decision.workloadName,
        profile_name: decision.profileName,
        profile: decision.profile,
      }];
    case "register-job":
      return ["REGISTER_JOB", { job_id: decision.jobId, job: decision.job }];
    case "finish-registration":
      return ["NOTIFY", { type: "registration_finished" }];
    case "continue-registration":
      return ["NOTIFY", { type: "continue_registration" }];
    case "set-metadata":
      return ["SET_JOB_METADATA", { job_id: decision.jobId, metadata: decision.metadata }];
    case "change-state":
      return ["CHANGE_JOB_STATE", { job_id: decision.jobId, job_state: decision.state }];
    case "job-message":
      return ["TO_JOB_MSG", { job_id: decision.jobId, msg: decision.message }];
    default:
      throw new Error(`Broken invariant: only a scheduler of Batsim 5 decides ${decision.type}`);
  }
}
