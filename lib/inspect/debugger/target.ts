/** The run that is being debugged: lets it go on, and waits for it to stop. */

import { InputError } from "../../base/mod.ts";
import type { Debuggee, Stop } from "../../diagnostics/mod.ts";
import { Breakpoints } from "./breakpoints.ts";
import { type Connection, type Evaluation, type Pause, RunEnded } from "./connection.ts";
import { formatLine, Sources } from "./sources.ts";

const POLL_MILLISECONDS = 25;
/** An event that lasts longer than this after an interrupt is stopped where it is. */
const PATIENCE_MILLISECONDS = 500;
/** A line that takes more of V8's steps than this is a loop. */
const MOST_STEPS_IN_A_LINE = 50;

export class Target {
  readonly sources = new Sources();
  readonly breakpoints: Breakpoints;
  /** Set while V8 holds the run. At the brake it does not, so signals and `rm` work as ever. */
  pause: Pause | undefined;
  /** Set it to make the wait for a stop end soon. */
  isInterrupted = false;
  #notice = (): void => {};

  constructor(readonly connection: Connection, say: (line: string) => void) {
    this.breakpoints = new Breakpoints(connection, this.sources);
    connection.on("Debugger.scriptParsed", (script) => this.sources.add(script));
    connection.on("Debugger.resumed", () => this.pause = undefined);
    connection.on("Debugger.paused", (pause) => {
      if (pause.reason !== "instrumentation") {
        this.pause = pause;
        return this.#notice();
      }
      this.breakpoints.placePending().then((news) => news.forEach(say))
        .then(() => connection.call("Debugger.resume")).catch(ignoreEnd);
    });
  }

  /** Runs `action` in the run. Gives nothing while the run is still reading its inputs. */
  async ask<Result, Argument = undefined>(
    action: (debuggee: Debuggee, argument: Argument) => Result,
    argument?: Argument,
  ): Promise<Result | undefined> {
    const { result, exceptionDetails } = await this.connection.call<Evaluation>(
      "Runtime.evaluate",
      {
        expression: `globalThis.prony && (${action})(globalThis.prony, ${
          JSON.stringify(argument)
        })`,
        returnByValue: true,
        disableBreaks: true,
        silent: true,
      },
    );
    if (!exceptionDetails) return result.value as Result;
    throw new InputError(`The run cannot do that here: ${result.description?.split("\n")[0]}`);
  }

  /** Where the run stands, if that is between two events. */
  stop(): Promise<Stop | undefined> {
    return this.ask((debuggee) => debuggee.stop());
  }

  /** Stops the run if it goes on. */
  halt(): Promise<void> {
    return this.#waitForStop(true);
  }

  /** Also removes the brake file if `releases`. */
  async continue(releases = false): Promise<void> {
    const leave = () => this.ask((debuggee, releases) => debuggee.leaveBrake(releases), releases);
    await this.#resume("Debugger.resume", leave);
  }

  /** An event that is under way counts as the first. */
  async runEvents(count: number): Promise<void> {
    const toStart = await this.stop() ? count : count - 1;
    const allow = () => this.ask((debuggee, count) => debuggee.runEvents(count), toStart);
    await this.#resume("Debugger.resume", allow);
  }

  /** Goes on to another line of source. */
  async step(kind: "Into" | "Over" | "Out"): Promise<void> {
    const start = this.#place();
    await this.#resume(`Debugger.step${kind}`);
    for (let steps = 0; this.pause && steps < MOST_STEPS_IN_A_LINE; steps++) {
      if (this.pause.hitBreakpoints?.length) return;
      const isInSource = this.sources.lineAt(this.pause.callFrames[0]!.location) !== undefined;
      if (isInSource && this.#place() !== start) return;
      await this.#resume(`Debugger.step${isInSource ? kind : "Out"}`);
    }
  }

  /** A run that is paused in an event stays so, lest that event do harm, until it is cut short. */
  async kill(): Promise<never> {
    const isInEvent = this.pause?.callFrames.some((frame) => frame.functionName === "onEvent");
    await this.connection.call("Runtime.evaluate", {
      expression: "Deno.kill(Deno.pid, 'SIGTERM')",
    });
    if (!isInEvent) await this.connection.call("Debugger.disable");
    await this.connection.closed;
    throw new RunEnded();
  }

  #place(): string {
    const frames = this.pause!.callFrames;
    return `${frames.length} ${formatLine(this.sources.lineAt(frames[0]!.location))}`;
  }

  /** At the brake `prepare` alone sets the run going, and it may be paused before that returns. */
  async #resume(method: string, prepare?: () => Promise<unknown>): Promise<void> {
    const wasPaused = this.pause !== undefined;
    await prepare?.();
    if (wasPaused) {
      this.pause = undefined;
      await this.connection.call(method);
    }
    await this.#waitForStop(false);
  }

  async #waitForStop(halts: boolean): Promise<void> {
    let deadline = Infinity;
    while (!await this.stop() && !this.pause) {
      if ((halts || this.isInterrupted) && deadline === Infinity) {
        deadline = performance.now() + PATIENCE_MILLISECONDS;
        await this.ask((debuggee) => debuggee.runEvents(0));
      }
      if (performance.now() >= deadline) await this.#pauseAnywhere();
      else await this.#nap();
    }
    await this.ask((debuggee) => debuggee.forgetStop());
  }

  async #pauseAnywhere(): Promise<void> {
    await this.connection.call("Debugger.pause");
    while (!this.pause) await this.#nap().then(() => this.connection.assertOpen());
  }

  /** Ends early at a pause. */
  #nap(): Promise<void> {
    return new Promise((resolve) => {
      this.#notice = resolve;
      setTimeout(resolve, this.pause ? 0 : POLL_MILLISECONDS);
    });
  }
}

function ignoreEnd(error: unknown): void {
  if (!(error instanceof RunEnded)) throw error;
}
