/** Starts, blocks, wakes and ends the strands of a program. */

import {
  type DebugLine,
  type DebugLog,
  formatSeconds,
  Generator,
  InputError,
  invariant,
  VerdictError,
} from "../../base/mod.ts";
import type { FlowMachine } from "../../models/mod.ts";
import type { Failure, Kernel } from "../../kernel/mod.ts";
import type { Platform } from "../../platform/mod.ts";
import {
  captureStack,
  type Finding,
  type Frames,
  type Moment,
  type Sanitizer,
} from "../../sanitizer/mod.ts";
import { Agenda } from "./agenda.ts";
import { TimeoutError } from "../api.ts";
import {
  abandonedFault,
  failureError,
  Killed,
  outsideFault,
  placeOf,
  programFault,
  thrownFault,
  unawaitedFault,
  whoAndWhen,
} from "./faults.ts";
import { Phase, Strand, type StrandSetup, Wait, WaitState } from "./strand.ts";
import { Turns } from "./turns.ts";
import type { Reason } from "./reason.ts";

interface RuntimeSetup {
  readonly machine: FlowMachine;
  readonly platform: Platform;
  readonly sanitizer: Sanitizer;
  readonly debugLog: DebugLog;
  readonly shuffleSeed: number | undefined;
}

/** A strand's first turn, or the last one of a strand that is killed. */
interface SpecialTurn {
  readonly strand: Strand;
  readonly body?: StrandSetup["body"];
}

/** A stack costs several turns. So few cost nothing, and give a short program full reports. */
const FREE_STACKS = 1000;
/** How many calls of each strand keep a stack, which serves only to show a forgotten `await`. */
const SURE_CALLS_WITH_STACKS = 200;
/** Besides one per strand. More is a loop that has no `await`. */
const MOST_CALLS_PER_TURN = 200_000;
const MOST_TURNS_PER_INSTANT = 10_000_000;
const EXTRA_TURNS_PER_STRAND = 1000;

export class Runtime {
  readonly kernel: Kernel;
  readonly machine: FlowMachine;
  readonly platform: Platform;
  readonly sanitizer: Sanitizer;
  readonly agenda: Agenda;
  /** Chooses among what is simultaneous. Absent unless the run is shuffled. */
  readonly shuffle: Generator | undefined;
  readonly turns: Turns<Wait | SpecialTurn>;
  /** Every strand, by id. */
  readonly strands: Strand[] = [];
  finishedCount = 0;
  /** True while the program's default export runs. */
  isSettingUp = true;

  readonly #debug: DebugLine | undefined;
  readonly #recordKinds = new Map<string, number>();
  readonly #waitsOfTurn: Wait[] = [];
  #failure: { readonly error: unknown } | undefined = undefined;
  #ordinaryCount = 0;
  #freeStacks = FREE_STACKS;
  #instant = 0;
  #turnsOfInstant = 0;

  constructor({ machine, platform, sanitizer, debugLog, shuffleSeed }: RuntimeSetup) {
    this.kernel = machine.kernel;
    this.machine = machine;
    this.platform = platform;
    this.sanitizer = sanitizer;
    this.agenda = new Agenda(this.kernel);
    this.shuffle = shuffleSeed === undefined ? undefined : new Generator(shuffleSeed);
    this.turns = new Turns<Wait | SpecialTurn>(this.kernel, {
      begin: (turn) => this.#beginTurn(turn),
      end: (strand) => this.#endTurn(strand),
    }, this.shuffle);
    this.#debug = debugLog("actors");
  }

  /** Whether every strand that has not finished is a daemon. */
  get isWindingUp(): boolean {
    return this.#ordinaryCount === 0;
  }

  /** Throws an error that the program may catch, if `call` would start an actor on a dead host. */
  requireUp(call: string, host: number): void {
    if (this.machine.varying?.isHostUp(host) ?? true) return;
    throw failureError(call, { part: "host", name: this.platform.hostName(host) });
  }

  /** Creates a strand, whose first turn comes at this instant. */
  start(setup: StrandSetup): Strand {
    const { strands } = this, hostName = this.platform.hostName(setup.host);
    const keepsOrigin = this.sanitizer.isThorough || strands.length < FREE_STACKS;
    const origin = keepsOrigin ? captureStack() : undefined;
    const strand = new Strand(strands.length, setup, hostName, this.kernel.now, origin);
    strands.push(strand);
    if (!strand.isDaemon) this.#ordinaryCount++;
    this.turns.add({ strand, body: setup.body });
    return strand;
  }

  /**
   * Begins each call that the user makes on a strand's handle. If it returns false, a blocking call
   * must do nothing and return `never()`, or a loop that catches everything would spin.
   */
  enter(strand: Strand, call: string): boolean {
    if (this.#failure !== undefined) return false;
    if (strand !== this.turns.current) this.#refuseHandle(strand, call);
    this.#note(strand, call);
    return strand.phase !== Phase.Unwinding;
  }

  /** Return the wait's `promise` to the user. It may be woken at once. */
  block<Value>(
    strand: Strand,
    reason: Reason,
    timeoutSeconds = Infinity,
    frames?: Frames,
  ): Wait<Value> {
    const isRoutine = reason.isSure && ++strand.sureCallCount > SURE_CALLS_WITH_STACKS;
    if (!isRoutine) frames ??= this.framesIfCheap();
    const wait = new Wait<Value>(strand, reason, this.kernel.now, frames);
    wait.node = strand.waits.push(wait);
    strand.onBlock?.();
    if (timeoutSeconds !== Infinity) this.#setTimeout(wait, timeoutSeconds);
    if (this.#waitsOfTurn.push(wait) > MOST_CALLS_PER_TURN + this.strands.length) {
      this.#waitsOfTurn.length = 0;
      this.fail(unawaitedFault(new Wait(strand, reason, wait.date, captureStack())));
    }
    return wait;
  }

  /** The strand's turn comes at this instant. */
  wake(wait: Wait, value?: unknown): void {
    invariant(wait.state === WaitState.Pending, "a wait is woken once");
    wait.state = WaitState.Woken;
    wait.value = value;
    wait.cancelTimeout?.();
    this.turns.add(wait);
  }

  /** The error is made later, so that its stack is that of the code that awaits. */
  wakeWithError(wait: Wait, makeError: () => Error): void {
    wait.makeError = makeError;
    this.wake(wait);
  }

  timeOut(wait: Wait): void {
    this.wakeWithError(wait, () => new TimeoutError(`${wait.reason.describe()} timed out`));
  }

  /** Throws `Killed` if the strand is the one that runs. */
  kill(strand: Strand, failure?: Failure): void {
    if (strand.phase !== Phase.Alive) return;
    strand.phase = Phase.Doomed;
    strand.wasKilled = true;
    strand.failure = failure;
    this.#note(strand, "is killed");
    for (const wait of strand.waits.toArray()) {
      const { state, reason } = wait;
      wait.state = WaitState.Delivered;
      wait.cancelTimeout?.();
      if (state === WaitState.Pending) reason.cancel?.();
      else reason.revoke?.();
    }
    strand.onKill?.();
    if (strand !== this.turns.current) return this.turns.add({ strand });
    this.#unwind(strand);
    throw new Killed(`${strand.who} is killed`);
  }

  /** The user's frames under `--sanitize` and early in a run, else nothing. */
  framesIfCheap(): Frames | undefined {
    return this.affordsStack() ? captureStack() : undefined;
  }

  /** Whether the caller may capture a stack. It does so itself, since each frame adds cost. */
  affordsStack(): boolean {
    return this.sanitizer.isThorough || this.#freeStacks > 0 && this.#freeStacks-- > 0;
  }

  /** Who acts, where and when. With no strand, it is the program as it sets up. */
  momentOf(strand: Strand | undefined, frames: Frames | undefined): Moment {
    const date = this.kernel.now;
    return { who: strand?.who ?? "the program", host: strand?.hostName, date, frames };
  }

  /** Ends the run with this error, even if the user's code catches it. */
  fail(error: unknown): never {
    this.noteFailure(error);
    throw error;
  }

  /** The first one ends the run, as soon as the present turn is over. */
  noteFailure(error: unknown): void {
    this.#failure ??= { error };
  }

  throwAnyFailure(): void {
    if (this.#failure !== undefined) throw this.#failure.error;
  }

  /** Fails for a bad argument of the call that the user is making. */
  refuse(causeAndFix: string): never {
    const { current } = this.turns;
    const context = current ? ` (${whoAndWhen(current, this.kernel.now)})` : "";
    this.fail(new InputError(causeAndFix + context, placeOf(captureStack())));
  }

  /** Fails, unless the findings are suppressed. */
  report(...findings: readonly Finding[]): void {
    try {
      this.sanitizer.report(...findings);
    } catch (error) {
      this.fail(error);
    }
  }

  #refuseHandle(strand: Strand, call: string): never {
    const { current } = this.turns;
    const user = current
      ? `The ${whoAndWhen(current, this.kernel.now)},`
      : "Code that runs in no actor, such as the default export or a timer's callback,";
    this.fail(programFault(
      `${user} calls ${call} on the handle of ${strand.who}: an actor may use only the handle ` +
        "that its own function was given",
      captureStack(),
    ));
  }

  /** `what` is a call's name, or else several words. */
  #note(strand: Strand, what: string): void {
    const { recorder, now } = this.kernel;
    let kind = this.#recordKinds.get(what);
    if (kind === undefined) {
      this.#recordKinds.set(what, kind = recorder.define([`actor {0} "{n}" ${asVerb(what)}`]));
    }
    recorder.name(strand.name).add(kind, strand.id, 0, 0, 0);
    this.#debug?.(`at ${now} s, ${strand.who} on ${strand.hostName} ${asVerb(what)}`);
  }

  #setTimeout(wait: Wait, seconds: number): void {
    const { agenda } = this, { reason } = wait;
    const token = agenda.hold({
      describeEvent: () => `${wait.strand.who} gives up ${reason.describe()}`,
      onDue: () => {
        wait.cancelTimeout = undefined;
        if (reason.expire) return reason.expire();
        reason.cancel?.();
        this.timeOut(wait);
      },
    });
    const timer = this.kernel.sleep(seconds, agenda.listener, token);
    wait.cancelTimeout = () => {
      wait.cancelTimeout = undefined;
      agenda.cancel(timer, token);
    };
  }

  #beginTurn(turn: Wait | SpecialTurn): boolean {
    const { strand } = turn;
    if (turn instanceof Wait) {
      if (turn.state !== WaitState.Woken) return false;
      turn.deliver();
    } else if (turn.body === undefined) this.#unwind(strand);
    else if (strand.phase === Phase.Alive) this.#runBody(strand, turn.body);
    else return false;
    return true;
  }

  async #runBody(strand: Strand, body: StrandSetup["body"]): Promise<void> {
    this.#note(strand, "starts to run");
    try {
      const result = await body();
      if (strand.phase !== Phase.Alive) return;
      strand.result = result;
      strand.phase = Phase.Returned;
    } catch (error) {
      if (error instanceof Killed && strand.wasKilled) return;
      const fault = thrownFault(`The ${whoAndWhen(strand, this.kernel.now)}, threw`, error);
      const forgotten = [...strand.unawaited ?? [], ...this.#waitsOfTurn].find(isUnawaited);
      if (forgotten && fault !== error) fault.message += `\n${unawaitedFault(forgotten).message}`;
      this.noteFailure(fault);
    }
  }

  #unwind(strand: Strand): void {
    strand.phase = Phase.Unwinding;
    for (const wait of strand.waits.toArray()) {
      wait.makeError = () => new Killed(`${strand.who} is killed`);
      wait.deliver();
    }
  }

  #endTurn(strand: Strand): void {
    this.throwAnyFailure();
    const waits = this.#waitsOfTurn;
    for (let wait = waits.pop(); wait !== undefined; wait = waits.pop()) {
      if (isUnawaited(wait)) rememberUnawaited(wait);
    }
    if (strand.phase !== Phase.Alive) this.#finish(strand);
    else if (strand.waits.length === 0) throw outsideFault(strand, this.kernel.now);
    if (this.kernel.now !== this.#instant) {
      this.#instant = this.kernel.now;
      this.#turnsOfInstant = 0;
    } else if (++this.#turnsOfInstant > MOST_TURNS_PER_INSTANT) this.#checkForLivelock(strand);
  }

  #checkForLivelock(strand: Strand): void {
    const limit = MOST_TURNS_PER_INSTANT + EXTRA_TURNS_PER_STRAND * this.strands.length;
    if (this.#turnsOfInstant <= limit) return;
    throw new VerdictError(
      `Livelock at ${formatSeconds(this.kernel.now)}: actors have run ${limit} times and no time ` +
        `has passed. The last was ${strand.who}, in ` +
        `${strand.waits.first?.reason.describe() ?? "its end"}. A loop that polls must sleep or ` +
        "compute for more than 0.",
    );
  }

  #finish(strand: Strand): void {
    const forgotten = strand.unawaited?.findLast(isUnawaited), abandoned = strand.waits.first;
    if (forgotten) throw unawaitedFault(forgotten);
    if (abandoned) throw abandonedFault(abandoned);
    strand.phase = Phase.Finished;
    strand.finishDate = this.kernel.now;
    this.finishedCount++;
    this.#note(strand, "comes to its end");
    strand.onEnd?.();
    strand.onEnd = strand.onKill = strand.unawaited = undefined;
    while (strand.joiners?.first) this.wake(strand.joiners.shift()!, strand.result);
    if (!strand.isDaemon && --this.#ordinaryCount === 0) this.killDaemons();
    else if (this.isWindingUp && this.strands.at(-1)!.phase === Phase.Alive) this.killDaemons();
  }

  killDaemons(): void {
    for (const strand of this.strands) this.kill(strand);
  }
}

/** What a blocking call returns once its strand may not go on. */
export function never<Value>(): Promise<Value> {
  return new Promise(() => {});
}

function asVerb(what: string): string {
  return what.includes(" ") ? what : `calls ${what}`;
}

function isUnawaited(wait: Wait): boolean {
  return !wait.promise.isAwaited;
}

/** Notes a wait that nobody awaited. Each time the list doubles, those awaited since are dropped. */
function rememberUnawaited(wait: Wait): void {
  const { strand } = wait, list = strand.unawaited ??= [], length = list.push(wait);
  if (length >= 64 && (length & length - 1) === 0) strand.unawaited = list.filter(isUnawaited);
}
