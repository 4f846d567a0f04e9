import { NO_DEBUG_LOG } from "../../../lib/base/debug_log.ts";
import { IdSet } from "../../../lib/base/collections/id_set.ts";
import { BatchSimulation } from "../../../lib/batch/simulation.ts";
import { readWorkflow } from "../../../lib/batch/workload/dax.ts";
import { readExternalEvents } from "../../../lib/batch/workload/events.ts";
import { readWorkload } from "../../../lib/batch/workload/read.ts";
import { createWorld } from "../../../lib/batch/world.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { delay } from "../execution/support.ts";

export const RULES = {
  energy: false,
  computeSharing: false,
  storageSharing: true,
  dynamicJobs: false,
  acknowledgesDynamicJobs: false,
  profileReuse: false,
  forwardsProfiles: false,
  forwardsUnknownEvents: false,
  schedulerConfig: "",
};

export const job = (id, subtime = 0, more = {}) => ({
  id,
  subtime,
  res: 1,
  profile: "ten",
  ...more,
});

export const execute = (id, hosts, more = {}) => ({
  type: "execute",
  jobId: `w0!${id}`,
  hosts: IdSet.parse(hosts),
  ...more,
});
export const kill = (...ids) => ({ type: "kill", jobIds: ids.map((id) => `w0!${id}`) });
export const reject = (id) => ({ type: "reject", jobId: `w0!${id}` });
export const callLater = (wakeDate) => ({ type: "call-later", wakeDate });
export const setPstate = (hosts, pstate) => ({
  type: "set-pstate",
  hosts: IdSet.parse(hosts),
  pstate,
});
export const changeState = (id, state) => ({ type: "change-state", jobId: `w0!${id}`, state });

const rounded = (date) => Number(date.toFixed(6));

/** Such as `submitted a`, `completed a KILLED`, `killed a b?` (b without progress), `wake-up`. */
function nameOf(event) {
  const state = event.state?.replace("COMPLETED_", "").replace("SUCCESSFULLY", "");
  const killed = event.jobs?.map(({ job, progress }) => job.shortId + (progress ? "" : "?"));
  const subject = event.job?.shortId ?? killed?.join(" ") ?? event.hosts ?? event.joules;
  return [event.type, subject, state].filter((word) => word !== undefined && word !== "").join(" ");
}

/**
 * A simulation under a scripted scheduler, by default on 4 identical hosts. `script` gives the
 * decisions that answer each event, by the event's name or as a function of the event.
 */
export class Scene {
  /** `NOW: EVENT, EVENT@DATE`, with a date only where it is not the request's. */
  requests = [];
  events = [];
  /** The records, in the order in which they were closed. */
  closed = [];
  /** The date, then the hosts that are sleeping, waking, going down, idle and computing. */
  hostRows = [];
  warnings = [];

  constructor(options, script = {}) {
    const { jobs, profiles, platform, events, dax, files = {}, roles = [] } = options;
    const folder = this.folder = new TemporaryFolder(), warn = (text) => this.warnings.push(text);
    const rules = { ...RULES, ...options.rules };
    for (const [name, text] of Object.entries(files)) folder.write(name, text);
    this.world = createWorld(
      {
        platform: platform && folder.write("platform.xml", platform),
        hosts: 4,
        addRoleToHosts: roles,
        energy: rules.energy,
      },
      warn,
      NO_DEBUG_LOG,
    );
    const workload = JSON.stringify({ nb_res: 4, jobs, profiles: { ten: delay(10), ...profiles } });
    const lines = events?.map((event) => JSON.stringify(event)).join("\n");
    this.scenario = {
      rules,
      workloads: jobs ? [readWorkload(folder.write("w.json", workload), "w0", warn)] : [],
      workflows: dax ? [readWorkflow(folder.write("w.dax", dax), "wf0", 0)] : [],
      workflowJobLimit: options.workflowJobLimit ?? Infinity,
      ignoresBeyondLastWorkflow: options.ignoresBeyondLastWorkflow ?? false,
      eventLists: events ? [readExternalEvents(folder.write("events", lines), {})] : [],
    };
    this.script = typeof script === "function" ? script : (event) => script[nameOf(event)];
    this.decisionSeconds = options.decisionSeconds ?? 0;
  }

  run(decider = this) {
    using _ = this.folder;
    const simulation = new BatchSimulation(this.world, this.scenario, decider, this);
    this.world.kernel.run();
    simulation.conclude();
    return this;
  }

  decide({ now, events }) {
    const dated = (event) =>
      nameOf(event) + (rounded(event.date) === rounded(now) ? "" : `@${rounded(event.date)}`);
    if (this.requests.length < 1000) {
      this.requests.push(`${rounded(now)}: ${events.map(dated).join(", ")}`);
      this.events.push(...events);
    }
    const date = now + this.decisionSeconds;
    const decisions = events.flatMap((event) => this.script(event, now) ?? []);
    return { now: date, decisions: decisions.map((decision) => ({ date, ...decision })) };
  }

  /** For each closed job: its id, state, start and finish. */
  get schedule() {
    return this.closed.map(({ job, state, startDate, finishDate }) =>
      `${job.shortId} ${state.replace("COMPLETED_", "")} ${rounded(startDate)} ${
        rounded(finishDate)
      }`
    );
  }

  jobClosed(record) {
    this.closed.push(record);
  }

  hostsChanged(counts, isListed) {
    const { sleeping, switchingOn, switchingOff, idle, computing } = this.counts = counts;
    const date = rounded(this.world.kernel.now);
    if (isListed) this.hostRows.push([date, sleeping, switchingOn, switchingOff, idle, computing]);
  }

  workloadBegan() {}
  jobSubmitted() {}
  jobStarted() {}
  jobEnded() {}
  hostsLost() {}
  hostsRegained() {}
  switchRequested() {}
  switchDone() {}
}
