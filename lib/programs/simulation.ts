/** The `sim` that a program is given. */

import { initialSpeedOf } from "../platform/mod.ts";
import { captureStack } from "../sanitizer/mod.ts";
import { Actor } from "./actors/actor.ts";
import type * as api from "./api.ts";
import { programFault } from "./runtime/faults.ts";
import { BarrierState, SemaphoreState } from "./actors/gates.ts";
import { Generator } from "../base/mod.ts";
import type { Communicator, MpiOptions } from "./mpi/api.ts";
import type { MpiLauncher } from "./mpi/launcher.ts";
import { ConditionState, type MutexState } from "./actors/mutexes.ts";
import { Handle, type Stage } from "./actors/stage.ts";

class Named<State extends { readonly name: string }> extends Handle<State> {
  readonly name: string = Handle.stateOf(this).name;
}

class Mutex extends Named<MutexState> implements api.Mutex {
  readonly #stage: Stage;

  constructor(stage: Stage, name: string) {
    super(stage, stage.mutexes.create(name));
    this.#stage = stage;
  }

  get isLocked(): boolean {
    return this.#stage.mutexes.checks.holderOf(Handle.stateOf(this).id) !== undefined;
  }
}

class Semaphore extends Named<SemaphoreState> implements api.Semaphore {
  get permits(): number {
    return Handle.stateOf(this).permits;
  }
}

class Condition extends Named<ConditionState> implements api.Condition {
  get waiterCount(): number {
    return Handle.stateOf(this).requests.length;
  }
}

class Barrier extends Named<BarrierState> implements api.Barrier {
  readonly actorCount: number = Handle.stateOf(this).actorCount;
}

export class Simulation implements api.Simulation {
  readonly args: readonly string[];
  readonly #stage: Stage;
  readonly #launcher: MpiLauncher;
  readonly #generator: Generator;
  #hosts: readonly string[] | undefined;

  constructor(stage: Stage, launcher: MpiLauncher, { args = [], seed = 0 }: api.SimulationOptions) {
    this.args = Object.freeze([...args]);
    this.#stage = stage;
    this.#launcher = launcher;
    this.#generator = new Generator(seed);
  }

  get now(): number {
    return this.#stage.runtime.kernel.now;
  }

  get hosts(): readonly string[] {
    const { platform } = this.#stage.runtime;
    return this.#hosts ??= Object.freeze(
      Array.from({ length: platform.hostCount }, (_, host) => platform.hostName(host)),
    );
  }

  host(name: string): api.SimulatedHost {
    const { runtime, checks } = this.#stage;
    const host = checks.host("sim.host", name), kind = runtime.platform.hostKind(host);
    const { varying } = runtime.machine, isUp = varying?.isHostUp(host) ?? true;
    const speed = initialSpeedOf(kind) * (varying?.speedShareOf(host) ?? 1);
    const properties = new Map(kind.properties);
    return { name, speed, isUp, cores: kind.cores, properties };
  }

  // Bound, so that it can be handed to a library in place of `Math.random`.
  readonly random = (): number => this.#generator.fraction();

  spawn<Result>(
    name: string,
    host: string,
    body: (actor: api.Actor) => Result | Promise<Result>,
    options: api.SpawnOptions = {},
  ): api.SpawnedActor<Result> {
    const { runtime, checks } = this.#stage, call = "sim.spawn";
    this.#checkCaller(call);
    checks.text(call, "the actor's name", name);
    const hostId = checks.host(call, host);
    if (typeof body !== "function") checks.wrong(call, "a function after the host", body);
    const { daemon = false } = checks.options(call, options, ["daemon"]);
    if (typeof daemon !== "boolean") return checks.wrong(call, "daemon as true or false", daemon);
    runtime.requireUp(call, hostId);
    const strand = runtime.start({ name, host: hostId, isDaemon: daemon, body: () => body(actor) });
    const actor: Actor = new Actor(this.#stage, strand);
    return actor as api.SpawnedActor<Result>;
  }

  mpi<Result>(
    rankCount: number,
    body: (world: Communicator, actor: api.Actor) => Result | Promise<Result>,
    options?: MpiOptions,
  ): api.SpawnedActor<Result>[] {
    this.#checkCaller("sim.mpi");
    return this.#launcher.launch(rankCount, body, options) as api.SpawnedActor<Result>[];
  }

  mutex(name = "unnamed"): api.Mutex {
    return new Mutex(this.#stage, this.#stage.checks.text("sim.mutex", "a name", name));
  }

  semaphore(name: string, permits: number): api.Semaphore {
    const { runtime, checks } = this.#stage;
    checks.text("sim.semaphore", "a name", name);
    checks.count("sim.semaphore", "its permits", permits, 0);
    return new Semaphore(this.#stage, new SemaphoreState(runtime, name, permits));
  }

  condition(name = "unnamed"): api.Condition {
    this.#stage.checks.text("sim.condition", "a name", name);
    return new Condition(this.#stage, new ConditionState(name));
  }

  barrier(name: string, actorCount: number): api.Barrier {
    const { runtime, checks } = this.#stage;
    checks.text("sim.barrier", "a name", name);
    checks.count("sim.barrier", "the number of actors", actorCount, 1);
    return new Barrier(this.#stage, new BarrierState(runtime, name, actorCount));
  }

  /** A spawn from a real timer would come at a different simulated date in each run. */
  #checkCaller(call: string): void {
    const { runtime } = this.#stage;
    if (runtime.isSettingUp || runtime.turns.current !== undefined) return;
    runtime.fail(programFault(
      `${call} is called from outside the simulation, such as from a timer: call it from an ` +
        "actor, or before the default export has returned",
      captureStack(),
    ));
  }
}
