import type { Decider, Reply, Request } from "./messages.ts";
import type { WallClock } from "./batsim4/results/schedule_table.ts";

const FLUSH_MILLISECONDS = 500;

/** Times the scheduler. Behind a slow one rows would sit in a buffer for hours, so it flushes. */
export class TimedDecider implements Decider, WallClock {
  schedulingSeconds = 0;
  readonly #start = performance.now();
  #flushTime = this.#start;
  /** Only for a scheduler that is awaited, since the first timer of a process is slow to make. */
  #flusher: ReturnType<typeof setInterval> | undefined;
  #flushFailure: unknown;

  constructor(private readonly decider: Decider, private readonly flush: () => void) {}

  get simulationSeconds(): number {
    return (performance.now() - this.#start) / 1000;
  }

  decide(request: Request): Reply | Promise<Reply> {
    if (this.#flushFailure !== undefined) throw this.#flushFailure;
    const start = performance.now(), reply = this.decider.decide(request);
    if (reply instanceof Promise) return this.#waitFor(reply, start);
    if (this.#countSince(start) > this.#flushTime + FLUSH_MILLISECONDS) this.#flushNow();
    return reply;
  }

  /** Gives the failure of a flush that no request has met yet. */
  end(): unknown[] {
    if (this.#flusher !== undefined) clearInterval(this.#flusher);
    return this.#flushFailure === undefined ? [] : [this.#flushFailure];
  }

  #waitFor(reply: Promise<Reply>, start: number): Promise<Reply> {
    this.#flusher ??= setInterval(() => this.#flushNow(), FLUSH_MILLISECONDS);
    return reply.finally(() => this.#countSince(start));
  }

  #flushNow(): void {
    this.#flushTime = performance.now();
    try {
      this.flush();
    } catch (error) {
      this.#flushFailure ??= error;
    }
  }

  /** Returns the present time. */
  #countSince(start: number): number {
    const end = performance.now();
    this.schedulingSeconds += (end - start) / 1000;
    return end;
  }
}
