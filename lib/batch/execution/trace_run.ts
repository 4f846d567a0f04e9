/** One replay of an MPI or usage trace, as a step of a job. */

import type { Warn } from "../../base/mod.ts";
import type { Machine, Meter } from "../../models/mod.ts";
import type { Activity, Listener, ListenerId } from "../../kernel/mod.ts";
import { Application, openTrace, type Trace } from "../../mpi/mod.ts";
import type { Finding } from "../../sanitizer/mod.ts";
import type { World } from "../setup.ts";
import type { MpiTrace, Profile, UsagePhase } from "../workload/model.ts";
import { rankCountOf } from "./layout.ts";

export interface TraceSetup {
  readonly world: World;
  readonly jobId: string;
  readonly serial: number;
  readonly profile: Extract<Profile, { kind: "mpi" | "usage" }>;
  hostOfRank(rank: number): number;
  /** The job's lowest host, to which each rank reports that it has finished. */
  readonly firstHost: number;
  readonly payer: Meter | undefined;
  readonly warn: Warn;
  /** Called from one of the run's own events, so the callback may dispose of the run. */
  onFinished(): void;
}

const REPORT_BYTES = 4;
/** The token of a rank's report. Any other token is a rank of a usage trace. */
const REPORT = -1;

export class TraceRun implements Listener {
  readonly #machine: Machine;
  readonly #listener: ListenerId;
  readonly #hosts: Int32Array;
  readonly #mpi: { readonly trace: Trace; readonly application: Application } | undefined;
  readonly #phasesByRank: readonly (readonly UsagePhase[])[] = [];
  /** How many phases each rank of a usage trace has begun. */
  readonly #begunPhaseCounts: Int32Array;
  readonly #phaseActivities: Int32Array;
  /** The ranks in the order in which they finished, which is that of their reports. */
  readonly #finishedRanks: number[] = [];
  #reportedCount = 0;
  #report: Activity = 0;

  constructor(private readonly setup: TraceSetup) {
    const { world, profile } = setup;
    const rankCount = rankCountOf(profile)!;
    this.#machine = world.tasks.billedTo(setup.payer, setup.serial);
    this.#listener = world.kernel.addListener(this);
    this.#hosts = new Int32Array(rankCount).map((_, rank) => setup.hostOfRank(rank));
    this.#begunPhaseCounts = new Int32Array(rankCount);
    this.#phaseActivities = new Int32Array(rankCount);
    if (profile.kind === "mpi") this.#mpi = this.#startMpi(profile);
    else {
      this.#phasesByRank = profile.phasesByRank;
      for (let rank = 0; rank < rankCount; rank++) this.#beginPhase(rank);
    }
  }

  /** Who waits for whom, given that nothing can happen any more. */
  deadlock(): Finding | undefined {
    return this.#mpi?.application.verdict();
  }

  /** Stops all that is under way and gives back all that it holds. Call it once. */
  dispose(): void {
    const { kernel } = this.#machine;
    for (const activity of this.#phaseActivities) if (activity !== 0) kernel.cancel(activity);
    if (this.#report !== 0) kernel.cancel(this.#report);
    kernel.removeListener(this.#listener);
    this.#mpi?.application.dispose();
    this.#mpi?.trace.close();
  }

  onEvent(token: number): void {
    if (token !== REPORT) return this.#beginPhase(token);
    this.#report = 0;
    if (++this.#reportedCount < this.#hosts.length) return this.#sendNextReport();
    this.#mpi?.application.warnOfUnreceived();
    for (const note of this.#mpi?.trace.notes ?? []) this.setup.warn(note);
    const verdict = this.#mpi?.application.verdict();
    if (verdict !== undefined) this.setup.world.sanitizer.report(verdict);
    this.setup.onFinished();
  }

  describeEvent(token: number): string {
    return token === REPORT
      ? "a rank of a traced job reports its end"
      : `rank ${token} of a traced job begins its next phase`;
  }

  #startMpi({ traceList, files }: MpiTrace): { trace: Trace; application: Application } {
    const { world, jobId, warn } = this.setup;
    const { platform, tasks, protocol, collectives, sanitizer, debugLog } = world;
    for (const file of files) file.checkUnchanged();
    const trace = openTrace(traceList, {
      ...world.traceHints,
      listRelative: true,
      rankCount: this.#hosts.length,
      warn,
    });
    const { platformHosts, computeCount } = world.resources;
    try {
      trace.runOn?.(platform, platformHosts.subarray(0, computeCount), protocol.recordedSpeed);
    } catch (error) {
      trace.close();
      throw error;
    }
    const application = new Application({
      machine: this.#machine,
      source: trace,
      hosts: this.#hosts,
      protocol,
      collectives,
      speedOf: (host) => platform.hostKind(host).speeds[tasks.pstateOf(host)]!,
      hostName: (host) => platform.hostName(host),
      jobId,
      sanitizer,
      warn,
      debugLog,
      onRankFinished: (rank) => this.#finishRank(rank),
    });
    return { trace, application };
  }

  #beginPhase(rank: number): void {
    const { world: { platform, tasks }, payer } = this.setup, host = this.#hosts[rank]!;
    const phase = this.#phasesByRank[rank]![this.#begunPhaseCounts[rank]!++];
    this.#phaseActivities[rank] = 0;
    if (phase === undefined) return this.#finishRank(rank);
    const coreCount = Math.max(1, Math.round(phase.usage * platform.hostKind(host).cores));
    const work = tasks.newWork();
    for (let core = 0; core < coreCount; core++) work.compute(host, phase.flops);
    this.#phaseActivities[rank] = tasks.start(work, payer, this.#listener, rank);
  }

  #finishRank(rank: number): void {
    this.#finishedRanks.push(rank);
    if (this.#report === 0) this.#sendNextReport();
  }

  #sendNextReport(): void {
    const rank = this.#finishedRanks[this.#reportedCount];
    if (rank === undefined) return;
    const source = this.#hosts[rank]!, { firstHost, world } = this.setup;
    this.#report = world.timing.endsRanksSilently
      ? world.kernel.post(this.#listener, REPORT)
      : this.#machine.transfer(source, firstHost, REPORT_BYTES, this.#listener, REPORT);
  }
}
