/** `sim.mpi`: places the ranks, starts their actors, and owns the timeline and the recording. */

import { dirname, join } from "@std/path";
import type { DebugLog, Warn } from "../../base/mod.ts";
import type { Outputs } from "../../kernel/mod.ts";
import {
  ActionKind,
  MANIFEST_NAME,
  MAX_RANKS,
  type MpiSettings,
  openTimeline,
  recordingFiles,
} from "../../mpi/mod.ts";
import { placeRanks } from "../../platform/mod.ts";
import { Actor } from "../actors/actor.ts";
import type * as api from "../api.ts";
import type { Stage } from "../actors/stage.ts";
import type { Communicator, MpiOptions } from "./api.ts";
import { CallChecks } from "./arguments.ts";
import { RankCommunicator } from "./communicator.ts";
import { MpiWorld } from "./mpi_world.ts";
import type { Rank } from "./rank.ts";
import { HOSTFILE_NAME, Recording } from "./recording.ts";
import { Rounds } from "./rounds.ts";

interface LauncherSetup extends Pick<api.SimulationOptions, "paje" | "perfetto" | "record"> {
  readonly stage: Stage;
  readonly settings: MpiSettings;
  readonly warn: Warn;
  readonly debugLog: DebugLog;
  readonly claimOutput: Outputs["claim"];
}

type Body = (world: Communicator, actor: api.Actor) => unknown;

/** A rank as an actor. Its computations and sleeps go through the MPI engine, to be traced. */
class RankActor extends Actor {
  readonly #world: MpiWorld;
  readonly #rank: Rank;

  constructor(world: MpiWorld, rank: Rank) {
    super(rank.world.stage, rank.strand);
    this.#world = world;
    this.#rank = rank;
  }

  override get failure(): api.FailureError | undefined {
    const failure = super.failure;
    if (failure !== undefined) this.#world.isFailureHandled = true;
    return failure;
  }

  override compute(flops: number): Promise<void> {
    this.#rank.world.stage.checks.amount("compute", "flops", flops);
    return this.#rank.pass(ActionKind.Compute, flops);
  }

  override sleep(seconds: number): Promise<void> {
    this.#rank.world.stage.checks.amount("sleep", "seconds", seconds);
    return this.#rank.pass(ActionKind.Sleep, seconds);
  }
}

export class MpiLauncher {
  readonly #worlds: MpiWorld[] = [];

  constructor(private readonly setup: LauncherSetup) {}

  launch(rankCount: number, body: Body, options: MpiOptions = {}): api.SpawnedActor[] {
    const { stage } = this.setup, { runtime } = stage;
    const check = new CallChecks(stage.checks, "sim.mpi");
    check.whole("the number of ranks", rankCount, 1, MAX_RANKS);
    if (typeof body !== "function") check.wrong("a function after the number of ranks", body);
    const hosts = this.#place(rankCount, check.options(options, "hosts"), options.hosts);
    if (this.#worlds.length > 0 && this.#hasOutputs) {
      runtime.refuse("A timeline or a recording holds one set of ranks: call sim.mpi only once");
    }
    for (const host of hosts) runtime.requireUp("sim.mpi", host);
    const world = new MpiWorld({ ...this.setup, hosts, ...this.#openOutputs(hosts) });
    this.#worlds.push(world);
    const rounds = new Rounds(undefined, rankCount);
    return world.ranks.map((rank) => this.#start(world, rank, hosts[rank.number]!, rounds, body));
  }

  requireFailuresHandled(): void {
    for (const world of this.#worlds) world.requireFailureHandled();
  }

  /** Concludes each MPI world. Call it once every actor has finished. */
  conclude(): void {
    const { warn } = this.setup;
    for (const world of this.#worlds) world.conclude();
    if (this.#worlds.length === 0 && this.#hasOutputs) {
      warn("No timeline or recording is written: they show ranks, and sim.mpi was never called");
    }
  }

  close(): void {
    for (const world of this.#worlds) world.close();
  }

  get #hasOutputs(): boolean {
    const { paje, perfetto, record } = this.setup;
    return (paje ?? perfetto ?? record) !== undefined;
  }

  #place(rankCount: number, check: CallChecks, names: MpiOptions["hosts"]): Int32Array {
    const { checks, runtime } = this.setup.stage;
    if (names !== undefined && (!Array.isArray(names) || names.length === 0)) {
      check.wrong("hosts as an array of at least one name", names);
    }
    const listed = names && Int32Array.from(names, (name) => checks.host(check.call, name));
    return placeRanks(rankCount, runtime.platform, listed);
  }

  #openOutputs(hosts: Int32Array) {
    const { stage: { runtime }, record, claimOutput } = this.setup;
    const hostNames = () => Array.from(hosts, (host) => runtime.platform.hostName(host));
    try {
      let recording: Recording | undefined;
      if (record !== undefined) {
        const files = [...recordingFiles(hosts.length), HOSTFILE_NAME];
        const folder = dirname(claimOutput(join(record, MANIFEST_NAME), "--record", files));
        recording = new Recording(folder, hostNames(), runtime.sanitizer.isThorough);
      }
      const timeline = openTimeline(this.setup, claimOutput, runtime.kernel, hostNames);
      return { recording, timeline };
    } catch (error) {
      return runtime.fail(error);
    }
  }

  #start(world: MpiWorld, rank: Rank, host: number, rounds: Rounds, body: Body): Actor {
    const name = `rank ${rank.number}`;
    const strand = rank.strand = world.runtime.start({
      name,
      who: name,
      host,
      async body() {
        world.draw(rank.number, ActionKind.Init);
        const result = await body(new RankCommunicator(rank, rounds), actor);
        await rank.finalize();
        return result;
      },
    });
    const actor: Actor = new RankActor(world, rank), { onEnd } = strand;
    strand.onBlock = () => rank.isInCall || world.draw(rank.number, ActionKind.Sleep);
    strand.onEnd = () => {
      onEnd?.();
      if (strand.wasKilled) world.kill(strand.failure);
    };
    return actor;
  }
}
