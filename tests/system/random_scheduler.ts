import { IdSet } from "../../lib/base/collections/id_set.ts";
import {
  COMPUTING_STATES,
  randomJob,
  randomSeconds,
  RANK_COUNT,
  SLEEP_STATE,
} from "./random_site.ts";

/** How many decisions it takes for no reason. */
const WHIM_COUNT = 24;
const TAKES_IO = ["matrix", "homogeneous", "total"];

/** Takes legal decisions at random, from what it has been told alone, and lets every job end. */
export class RandomScheduler {
  /** All that it was told. */
  events = [];
  /** By job id: the name of its profile in `table`, and once started the host of each executor. */
  jobs = new Map();
  rejected = new Set();

  #waiting = [];
  #started = [];
  #hosts = [];
  #whimsLeft = WHIM_COUNT;
  #wakeUpCount = 0;
  #decisions = [];

  constructor(readonly random, readonly table, readonly rules) {}

  decide({ now, events }) {
    const { random } = this;
    const date = now + (random.chance(0.1) ? random.magnitude(1e-4, 1) : 0);
    this.#decisions = [];
    this.events.push(...events);
    for (const event of events) this.#learn(event);
    while (this.#whimsLeft > 0 && random.chance(0.4)) this.#actOnWhim(date);
    while (this.#waiting.length > 0 && this.#start(this.#waiting[0], date)) this.#waiting.shift();
    if (this.#waiting.length > 0) this.#wakeUp(1);
    // Registration stays open until the last whim, so something must call again.
    if (this.#whimsLeft > 0 && this.#wakeUpCount === 0) this.#callLater(date, 2);
    return { now: date, decisions: this.#decisions.map((decision) => ({ date, ...decision })) };
  }

  #learn(event) {
    if (event.type === "begins") {
      const length = event.resources.computeCount;
      this.#hosts = Array.from({ length }, (_, id) => ({ id, pstate: 0, jobCount: 0 }));
    } else if (event.type === "submitted") {
      if (!this.jobs.has(event.job.id)) {
        const first = this.jobs.get(event.job.earlier?.first.id);
        this.jobs.set(event.job.id, { name: first?.name ?? event.job.profile.name });
      }
      this.#waiting.push(event.job.id);
    } else if (event.type === "completed") {
      for (const id of event.hosts) this.#hosts[id].jobCount--;
    } else if (event.type === "pstate-changed") {
      for (const id of event.hosts) this.#hosts[id].pstate = event.pstate;
    } else if (event.type === "available" || event.type === "unavailable") {
      const hosts = this.#hosts.filter(({ id }) => event.hosts.has(id));
      for (const host of hosts) host.isDown = event.type === "unavailable";
    } else if (event.type === "wake-up") this.#wakeUpCount--;
  }

  #actOnWhim(date) {
    const { random } = this, isAwake = ({ pstate }) => COMPUTING_STATES.includes(pstate);
    random.pick([
      () => this.#kill(),
      () => this.#kill(),
      () => this.#register(date),
      () => this.#switch(isAwake, 0.4, random.pick(COMPUTING_STATES)),
      () => this.#switch((host) => isAwake(host) && host.jobCount === 0, 0.5, SLEEP_STATE),
      () => this.#wakeUp(0.5),
      () => this.#callLater(date, 2),
      () => this.#decisions.push({ type: "query-energy" }),
      () => random.chance(0.3) && this.#reject(),
    ])();
    if (--this.#whimsLeft === 0) this.#decisions.push({ type: "finish-registration" });
  }

  #callLater(date, mostSeconds) {
    const wakeDate = date + randomSeconds(this.random, mostSeconds);
    this.#wakeUpCount++;
    this.#decisions.push({ type: "call-later", wakeDate });
  }

  /** Jobs that have ended, or were killed already, are fair game. */
  #kill() {
    const jobIds = this.#started.slice(-4).filter(() => this.random.chance(0.4));
    if (jobIds.length > 0) this.#decisions.push({ type: "kill", jobIds });
  }

  #reject() {
    const jobId = this.#waiting.pop();
    if (jobId === undefined) return;
    this.rejected.add(jobId);
    this.#decisions.push({ type: "reject", jobId });
  }

  /** A new profile in a new workload, or a known one in the file's. */
  #register(date) {
    const { random } = this, isNew = random.chance(0.5), serial = `d${this.#whimsLeft}`;
    const name = random.pick(isNew ? [...TAKES_IO, "second"] : Object.keys(this.table));
    const workloadName = isNew ? "made" : "w0", profileName = isNew ? serial : name;
    const jobId = `${workloadName}!${serial}`, profile = this.table[name].json;
    if (isNew) {
      this.#decisions.push({ type: "register-profile", workloadName, profileName, profile });
    }
    const job = randomJob(random, jobId, profileName, date);
    this.#decisions.push({ type: "register-job", jobId, job });
    this.jobs.set(jobId, { name });
    if (!this.rules.acknowledgesDynamicJobs) this.#waiting.push(jobId);
  }

  #wakeUp(share) {
    this.#switch(({ pstate }) => pstate === SLEEP_STATE, share, this.random.pick(COMPUTING_STATES));
  }

  /** A host's state is unknown until the switch is reported. */
  #switch(qualifies, share, pstate) {
    const chosen = this.#hosts.filter((host) => qualifies(host) && this.random.chance(share));
    if (chosen.length === 0) return;
    for (const host of chosen) host.pstate = undefined;
    const hosts = IdSet.from(chosen.map(({ id }) => id));
    this.#decisions.push({ type: "set-pstate", hosts, pstate });
  }

  #start(jobId, date) {
    const { random } = this, job = this.jobs.get(jobId), storage = this.#hosts.length;
    const free = this.#hosts.filter(({ pstate, jobCount, isDown }) =>
      !isDown && COMPUTING_STATES.includes(pstate) && jobCount < (this.rules.computeSharing ? 3 : 1)
    );
    const count = random.chance(0.6) ? RANK_COUNT : random.integer(1, RANK_COUNT - 1);
    if (free.length < count) return false;
    while (free.length > count) free.splice(random.integer(0, free.length - 1), 1);
    for (const host of free) host.jobCount++;
    const ids = free.map(({ id }) => id);
    const mapping = Array.from({ length: RANK_COUNT }, (_, executor) => executor % count);
    job.executors = mapping.map((position) => ids[position]);
    const hasIo = jobId.startsWith("w0!") && TAKES_IO.includes(job.name) && random.chance(0.3);
    this.#decisions.push({
      type: "execute",
      jobId,
      hosts: IdSet.from(ids),
      mapping: count < RANK_COUNT ? mapping : undefined,
      storageMapping: new Map([["pfs", storage], ["cache", storage + 1]]),
      ioJob: hasIo ? { hosts: IdSet.from([...ids, storage]), profileName: "storage" } : undefined,
    });
    if (job.name === "listen" || random.chance(0.2)) {
      this.#decisions.push({ type: "job-message", jobId, message: random.pick(["go", "stop"]) });
    }
    this.#started.push(jobId);
    if (this.#whimsLeft > 0 && random.chance(0.3)) this.#callLater(date, 1);
    return true;
  }
}
