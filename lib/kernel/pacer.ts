/** Fires a run's events one by one, so that it can be stopped before any of them. */

import { briefSeconds } from "../base/mod.ts";
import type { Debuggee, Pausing } from "../diagnostics/mod.ts";
import type { Run } from "./run.ts";

const EVENTS_BETWEEN_CLOCK_READS = 64;

export class Pacer {
  /** Brake points that are still ahead, or infinity. */
  #brakeDate: number;
  #brakeEvent: number;
  /** A debugger wants the run stopped once this many events have started. */
  #stopCount = Infinity;
  /** Pending while the brake is on. A debugger may have events fire meanwhile. */
  #hold: Promise<void> | undefined;
  #wake = (): void => {};
  #isLeavingBrake = false;
  #isBetweenEvents = false;

  constructor(
    private readonly run: Run,
    private readonly pausing: Pausing,
    /** Called before brake lines are written. */
    private readonly clearLine: () => void,
  ) {
    this.#brakeDate = pausing.brakeDate;
    this.#brakeEvent = pausing.brakeEvent;
    pausing.offer(this.#debuggee());
    if (pausing.brakesAtStart) this.#brake();
  }

  /** Fires events for a while, or until a wait or a request. Returns false if no event is left. */
  async runSlice(attention: Int32Array, milliseconds: number): Promise<boolean> {
    const { kernel } = this.run, end = performance.now() + milliseconds;
    if (this.#isHeld && kernel.eventCount === 0) await this.#stayAtBrake();
    for (let count = 1; attention[0] === 0 && kernel.outside === undefined; count++) {
      if (!kernel.prepareEvent()) return false;
      if (kernel.now >= this.#brakeDate || kernel.eventCount + 1 >= this.#brakeEvent) {
        this.#reachBrakePoint();
      }
      if (kernel.eventCount >= this.#stopCount) this.#stopBetweenEvents();
      if (this.#isHeld) await this.#stayAtBrake();
      if (kernel.eventCount >= this.#stopCount) continue;
      kernel.run(kernel.eventCount + 1);
      if (count % EVENTS_BETWEEN_CLOCK_READS === 0 && performance.now() >= end) break;
    }
    return true;
  }

  /** Names the brake points that were never reached. */
  end(): void {
    const { eventCount, now } = this.run.kernel;
    const missed = [[this.#brakeEvent, "event #"], [this.#brakeDate, "# s"]] as const;
    for (const [point, words] of missed.filter(([point]) => point < Infinity)) {
      this.pausing.say(
        `the run ended before the brake at ${words.replace("#", `${point}`)}: ` +
          `it had ${eventCount} events, and reached ${now} s.`,
      );
    }
  }

  get #isHeld(): boolean {
    return this.#hold !== undefined && this.#stopCount === Infinity;
  }

  #position(): string {
    const { eventCount, now } = this.run.kernel;
    return `before event ${eventCount + 1}, at ${briefSeconds(now, 9)}`;
  }

  #reachBrakePoint(): void {
    const { now, eventCount } = this.run.kernel;
    if (now >= this.#brakeDate) this.#brakeDate = Infinity;
    if (eventCount + 1 >= this.#brakeEvent) this.#brakeEvent = Infinity;
    this.#stopCount = Infinity;
    if (this.#hold === undefined) this.#brake(this.#position());
  }

  #brake(where?: string): void {
    this.clearLine();
    this.#isLeavingBrake = false;
    if (where !== undefined) this.pausing.brake?.engage();
    this.#hold = this.pausing.hold(where).then(() => this.#hold = undefined);
    // A stop signal is thrown where the hold is next awaited, or else by the driver.
    this.#hold.catch(() => {});
  }

  async #stayAtBrake(): Promise<void> {
    this.#isBetweenEvents = true;
    await Promise.race([this.#hold, new Promise<void>((resolve) => this.#wake = resolve)]);
    this.#isBetweenEvents = false;
  }

  #stopBetweenEvents(): void {
    this.#stopCount = Infinity;
    if (this.#hold !== undefined) return;
    this.#isBetweenEvents = true;
    // deno-lint-ignore no-debugger
    debugger;
    this.#isBetweenEvents = false;
  }

  #debuggee(): Debuggee {
    const { run, pausing } = this, { brake } = pausing;
    const brakeFile = () => this.#hold && !this.#isLeavingBrake ? brake?.path : undefined;
    return {
      views: { now: () => [run.describe()], ...run.views?.() },
      brakeFile,
      stop: () =>
        this.#isBetweenEvents ? { position: this.#position(), brakeFile: brakeFile() } : undefined,
      runEvents: (count) => {
        this.#stopCount = run.kernel.eventCount + count;
        this.#isBetweenEvents = false;
        this.#wake();
      },
      forgetStop: () => this.#stopCount = Infinity,
      leaveBrake: (releases) => {
        if (releases) brake?.release();
        else brake?.pass();
        this.#isLeavingBrake = true;
        this.#isBetweenEvents = false;
      },
    };
  }
}
