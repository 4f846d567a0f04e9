/** What a simulated program is written against. Units are seconds, bytes and flops. */

import type { RunOptions } from "../kernel/mod.ts";
import type { Communicator, MpiOptions } from "./mpi/api.ts";

/** The default export of a program. It sets the scene, and the simulation starts once it returns. */
export type Program = (sim: Simulation) => void | Promise<void>;

/** One run of a program on a platform. */
export interface Simulation {
  /** Simulated seconds since the start. */
  readonly now: number;
  /** The words after `--` on the command line. */
  readonly args: readonly string[];
  /** The names of the platform's hosts, in the order of their declaration. */
  readonly hosts: readonly string[];
  /** What the platform says of one host. */
  host(name: string): SimulatedHost;
  /** A random number from 0 up to, but not including, 1. The sequence depends on `--seed` alone. */
  random(): number;

  /** Starts an actor at this instant, once the caller blocks. Names need not be unique. */
  spawn<Result>(
    name: string,
    host: string,
    body: (actor: Actor) => Result | Promise<Result>,
    options?: SpawnOptions,
  ): SpawnedActor<Result>;

  /** Starts the ranks of an MPI application, each as an actor that runs `body`. */
  mpi<Result>(
    rankCount: number,
    body: (world: Communicator, actor: Actor) => Result | Promise<Result>,
    options?: MpiOptions,
  ): SpawnedActor<Result>[];

  /** Makes a mutex. Here and below, the name is for reports only. */
  mutex(name?: string): Mutex;
  /** Makes a semaphore that starts with that many permits. */
  semaphore(name: string, permits: number): Semaphore;
  /** Makes a condition variable. */
  condition(name?: string): Condition;
  /** Makes a barrier for that many actors. It can be used again and again. */
  barrier(name: string, actorCount: number): Barrier;
}

/** A host of the platform. */
export interface SimulatedHost {
  readonly name: string;
  /** Flops per second of one core, at the time of the call. */
  readonly speed: number;
  /** False while its state profile has it down. */
  readonly isUp: boolean;
  readonly cores: number;
  /** The host's `<prop>` elements. */
  readonly properties: ReadonlyMap<string, string>;
}

/** The last argument of `spawn`. */
export interface SpawnOptions {
  /** A daemon is killed when only daemons are left, so a server may loop for ever. */
  readonly daemon?: boolean;
}

/** The last argument of the calls that can give up. */
export interface WaitOptions {
  /** Simulated seconds after which the call throws a `TimeoutError`. */
  readonly timeout?: number;
}

/** An actor as others see it, to `join` or `kill`. */
export interface SpawnedActor<Result = unknown> {
  /** Actors are numbered from 0 as they are spawned. */
  readonly id: number;
  readonly name: string;
  readonly host: string;
  /** Whether it has returned or been killed. */
  readonly isFinished: boolean;
  /** What it returned, once it has. */
  readonly result: Result | undefined;
  /** The failure that has killed it, if one has. */
  readonly failure: FailureError | undefined;
}

/** What an actor can do. Only its own code may use it, and each promise must be awaited. */
export interface Actor extends SpawnedActor {
  /** Computes on one core of the host, which it shares fairly with others. */
  compute(flops: number): Promise<void>;
  /** Does nothing for that long. `sleep(0)` lets the other actors of this instant run. */
  sleep(seconds: number): Promise<void>;

  /**
   * Waits for a receiver on the mailbox, and then until the bytes have crossed the network. The
   * value is handed over as it is, not copied.
   */
  send(mailbox: string, value: unknown, bytes: number, options?: WaitOptions): Promise<void>;
  /** Waits for the oldest message of the mailbox to arrive, and gives its value. */
  receive<Value = unknown>(mailbox: string, options?: WaitOptions): Promise<Value>;
  /** Sends without ever waiting. The message stays valid after the actor's end. */
  post(mailbox: string, value: unknown, bytes: number): void;
  /** Whether a sender is waiting for a receiver on the mailbox. */
  hasMail(mailbox: string): boolean;

  /** Starts `compute` in the background. */
  startCompute(flops: number): Activity<void>;
  /** Starts `send` in the background. */
  startSend(mailbox: string, value: unknown, bytes: number): Activity<void>;
  /** Starts `receive` in the background. */
  startReceive<Value = unknown>(mailbox: string): Activity<Value>;
  /** Waits for an activity, and gives its value. After a time-out the activity goes on. */
  wait<Value>(activity: Activity<Value>, options?: WaitOptions): Promise<Value>;
  /** Waits until one of the activities is done, and gives the position of the first such. */
  waitAny(activities: readonly Activity[], options?: WaitOptions): Promise<number>;
  /** Waits for all the activities, and gives their values in the same order. */
  waitAll<Value>(activities: readonly Activity<Value>[], options?: WaitOptions): Promise<Value[]>;
  /** Stops an activity, unless it is done. A peer in mid-transfer gets a `TransferError`. */
  cancel(activity: Activity): void;

  /** Takes the mutex, after those who asked before. It is not recursive. */
  lock(mutex: Mutex): Promise<void>;
  /** Takes the mutex if it is free, and says whether it did. */
  tryLock(mutex: Mutex): boolean;
  /** Releases a mutex that this actor holds. */
  unlock(mutex: Mutex): void;
  /** Takes one permit, after those who asked before. */
  acquire(semaphore: Semaphore, options?: WaitOptions): Promise<void>;
  /** Adds one permit. Any actor may. */
  release(semaphore: Semaphore): void;
  /** Releases the mutex until notified. It holds the mutex again afterwards, even on a time-out. */
  waitOn(condition: Condition, mutex: Mutex, options?: WaitOptions): Promise<void>;
  /** Wakes the actor that has waited longest, if any. */
  notify(condition: Condition): void;
  /** Wakes all the actors that are waiting. */
  notifyAll(condition: Condition): void;
  /** Waits until the barrier's count of actors has arrived. It gives true to the last one. */
  arrive(barrier: Barrier): Promise<boolean>;

  /** Waits for another actor's end, and gives its result, or `undefined` if it was killed. */
  join<Result>(other: SpawnedActor<Result>, options?: WaitOptions): Promise<Result | undefined>;
  /** Ends an actor and its activities. Its `finally` blocks run, up to their first `await`. */
  kill(other: SpawnedActor): void;
}

/** A computation or a transfer in the background. It belongs to the actor that started it. */
export interface Activity<Value = unknown> {
  /** Whether `wait` would return or throw at once. */
  readonly isDone: boolean;
  /** What a receive has received, once it is done. */
  readonly value: Value | undefined;
}

/** A lock with an owner. */
export interface Mutex {
  readonly name: string;
  readonly isLocked: boolean;
}

/** A count of permits. */
export interface Semaphore {
  readonly name: string;
  /** How many can be acquired without waiting. */
  readonly permits: number;
}

/** A condition variable. */
export interface Condition {
  readonly name: string;
  /** How many actors wait to be notified. */
  readonly waiterCount: number;
}

/** A meeting point. */
export interface Barrier {
  readonly name: string;
  /** How many actors it takes to open it. */
  readonly actorCount: number;
}

/** A call's `timeout` has run out. */
export class TimeoutError extends Error {
  override readonly name = "TimeoutError";
}

/** The other side timed out, cancelled or was killed while the message was crossing the network. */
export class TransferError extends Error {
  override readonly name: string = "TransferError";
}

/** A host or a link is down: one that a message needs, or the host of an actor to be started. */
export class FailureError extends TransferError {
  override readonly name = "FailureError";
  /** The name of the host, unless it is a link that is down. */
  readonly host: string | undefined;
  readonly link: string | undefined;

  constructor(message: string, down: { readonly host?: string; readonly link?: string }) {
    super(message);
    this.host = down.host;
    this.link = down.link;
  }
}

/** The options of `simulate`. */
export interface SimulationOptions extends RunOptions {
  /** The path of a SimGrid platform in XML. */
  readonly platform: string;
  /** Settings as `KEY:VALUE`. They win over those of the platform. */
  readonly cfg?: readonly string[];
  /** Becomes `sim.args`. */
  readonly args?: readonly string[];
  /** The seed of `sim.random`, a whole number. By default 0. */
  readonly seed?: number;
  /** A whole number that chooses another order for simultaneous events. */
  readonly shuffle?: number;
  /** Goes faster on crowded links, with a makespan within about 1 %. */
  readonly approximate?: boolean;
  /** The file for a timeline of the ranks of `sim.mpi`. */
  readonly paje?: string;
  /** The file to write the ranks' timeline to, for the Perfetto viewer. */
  readonly perfetto?: string;
  /** The folder for a trace of those ranks. */
  readonly record?: string;
  /** Runs the program with each `shuffle` from 1 to this number, until one fails. */
  readonly explore?: number;
}

/** What `prony run --explore N --json` prints when no run fails. */
export interface ExplorationResult {
  /** How many runs there were. */
  readonly seeds: number;
  /** The least and the greatest makespan. */
  readonly shortest: number;
  readonly longest: number;
  /** Present if the option `approximate` was set. */
  readonly approximate?: true;
}

/** When one actor ran, in simulated seconds. */
export interface ActorResult {
  readonly name: string;
  readonly host: string;
  readonly start: number;
  readonly finish: number;
  readonly killed: boolean;
}

/** What `prony run --json` prints. */
export interface SimulationResult {
  /** The latest finish. */
  readonly makespan: number;
  /** Present if the option `approximate` was set. */
  readonly approximate?: true;
  /** The actors, in the order in which they were spawned. */
  readonly actors: readonly ActorResult[];
}
