/** Loads a user's scheduler, and keeps its failures apart from ours. */

import {
  InputError,
  type PronyError,
  shown,
  sleep,
  suggestion,
  SurroundingsError,
} from "../../base/mod.ts";
import { importDefault, shownWithOwnStack } from "../../base/io/mod.ts";
import type { Decider, Reply, Request } from "../messages.ts";
import type { Scheduler, SchedulerFactory } from "./api.ts";

const HANDLER_NAMES = Object.keys(
  {
    onSubmitted: true,
    onCompleted: true,
    onKilled: true,
    onPstateChanged: true,
    onEnergy: true,
    onCall: true,
    onAvailable: true,
    onUnavailable: true,
    onHostFailure: true,
    onExternalEvent: true,
    onJobMessage: true,
    onNoMoreJobs: true,
    onNoMoreEvents: true,
    decide: true,
    onEnd: true,
  } satisfies Record<keyof Scheduler, true>,
);

/** Says where to send what is thrown outside any call of ours. */
export type OnStrayError = (handler: (error: unknown) => void) => void;

/** A plug-in as a decider. What it throws in a timer or a promise of its own ends the run too. */
export class PlugIn implements Decider {
  #decider: Decider | undefined;
  #strayFailure: PronyError | undefined;

  static async load(
    given: string | SchedulerFactory,
    adapt: (factory: SchedulerFactory) => Decider,
    onStrayError?: OnStrayError,
  ): Promise<PlugIn> {
    const file = typeof given === "string" ? given : undefined;
    const plugIn = new PlugIn(), stray = Promise.withResolvers<undefined>();
    onStrayError?.((error) => {
      plugIn.#strayFailure ??= failure(file, "threw in a timer or a promise of its own", error);
      stray.resolve(undefined);
    });
    // Its top level may be waiting for the very timer that throws.
    const factory = await Promise.race([
      typeof given === "string" ? loadFactory(given) : given,
      stray.promise,
    ]);
    if (factory === undefined) throw plugIn.#strayFailure;
    plugIn.#decider = adapt(guarded(factory, file));
    return plugIn;
  }

  decide(request: Request): Reply | Promise<Reply> {
    if (this.#strayFailure) throw this.#strayFailure;
    const reply = this.#decider!.decide(request);
    return request.events[0]!.type === "ends" ? this.settle().then(() => reply) : reply;
  }

  /** A simulation never yields to the runtime, which only then reports a rejection. */
  async settle(): Promise<void> {
    await sleep(1);
    if (this.#strayFailure) throw this.#strayFailure;
  }
}

async function loadFactory(file: string): Promise<SchedulerFactory> {
  const factory = await importDefault(
    file,
    "scheduler",
    (error) => failure(file, "failed to load", error),
  );
  if (typeof factory === "function") return factory as SchedulerFactory;
  throw misshapen(
    file,
    `has no function as its default export: write "export default function (cluster) { ... }"`,
  );
}

/** The path of a plug-in. A factory that is given to the library has none. */
type File = string | undefined;

const factoryName = (file: File) => file ? "its default export" : "its factory";

function guarded(factory: SchedulerFactory, file: File): SchedulerFactory {
  return (cluster) => {
    const guard = (name: string, call: () => unknown) =>
      callPlugIn(file, () => `in ${name} at date ${cluster.now}`, call);
    const scheduler = guard(factoryName(file), () => factory(cluster));
    return Object.fromEntries(
      handlersOf(file, scheduler).map(([name, handler]) => [
        name,
        (...args: unknown[]) => void guard(name, () => handler.apply(scheduler, args)),
      ]),
    );
  };
}

function callPlugIn(file: File, moment: () => string, call: () => unknown): unknown {
  let result: unknown;
  try {
    result = call();
  } catch (error) {
    throw failure(file, `threw ${moment()}`, error);
  }
  if (!(result instanceof Promise)) return result;
  // Left unhandled, its rejection would pass for a crash of ours.
  result.catch(() => {});
  throw misshapen(
    file,
    `returned a promise ${moment()}: a scheduler is synchronous, so remove "async" and await ` +
      "what you need at the top of the file",
  );
}

type Handler = (...args: unknown[]) => unknown;

function handlersOf(file: File, scheduler: unknown): [name: string, handler: Handler][] {
  const members: Record<string, unknown> = Object(scheduler);
  const present = HANDLER_NAMES.filter((name) => members[name] !== undefined);
  const absent = HANDLER_NAMES.filter((name) => !present.includes(name));
  const names = [members, Object.getPrototypeOf(members) ?? {}].flatMap(Object.getOwnPropertyNames);
  for (const name of names) {
    const hint = /^on[A-Z]/.test(name) && !present.includes(name) && suggestion(name, absent);
    if (hint) throw misshapen(file, `has a handler "${name}" that no event calls${hint}`);
  }
  if (present.length === 0) {
    throw misshapen(
      file,
      `returned ${shown(scheduler)} from ${factoryName(file)}: return an object with handlers, ` +
        "such as onSubmitted and decide",
    );
  }
  return present.map((name) => {
    const handler = members[name];
    if (typeof handler === "function") return [name, handler as Handler];
    throw misshapen(file, `has ${shown(handler)} as "${name}": make it a function`);
  });
}

function misshapen(file: File, faultAndFix: string, options?: ErrorOptions): SurroundingsError {
  return new SurroundingsError(`${file ? `${file}: ` : ""}The scheduler ${faultAndFix}`, options);
}

/** An `InputError` is how a plug-in refuses its options, so it stays what it is. */
function failure(file: File, what: string, error: unknown): PronyError {
  if (error instanceof InputError) return error;
  return misshapen(file, `${what}:\n${shownWithOwnStack(error)}`, { cause: error });
}
