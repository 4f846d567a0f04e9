import type { Decider, Reply, Request } from "./messages.ts";
import type { WallClock } from "./batsim4/results/schedule_table.ts";

const FLUSH_MILLISECONDS = 500;
/** Past so many calls, a sampled scheduler is timed at one call in `STRIDE`, which is odd. */
const FULLY_TIMED_CALLS = 500, STRIDE = 17;

/** Times the scheduler. Behind a slow one rows would sit in a buffer for hours, so it flushes. */
export class TimedDecider implements Decider, WallClock {
  private timedSeconds = 0;
  private readonly start = performance.now();
  private flushTime = this.start;
  /** Only for a scheduler that is awaited, since the first timer of a process is slow to make. */
  private flusher: ReturnType<typeof setInterval> | undefined;
  private flushFailure: unknown;
  private callCount = 0;

  /** @param isSampled For a built-in policy, whose calls cost little more than timing them does. */
  constructor(
    private readonly decider: Decider,
    private readonly flush: () => void,
    private readonly isSampled: boolean,
  ) {}

  get schedulingSeconds(): number {
    // A pause of the process during a sampled call is counted many times.
    return Math.min(this.timedSeconds, this.simulationSeconds);
  }

  get simulationSeconds(): number {
    return (performance.now() - this.start) / 1000;
  }

  decide(request: Request): Reply | Promise<Reply> {
    if (this.flushFailure !== undefined) throw this.flushFailure;
    const stride = this.isSampled && ++this.callCount > FULLY_TIMED_CALLS ? STRIDE : 1;
    return this.callCount % stride === 0
      ? this.time(request, stride)
      : this.decider.decide(request);
  }

  /** Gives the failure of a flush that no request has met yet. */
  end(): unknown[] {
    if (this.flusher !== undefined) clearInterval(this.flusher);
    return this.flushFailure === undefined ? [] : [this.flushFailure];
  }

  /** Makes a call whose time stands for that of `callCount` calls. */
  private time(request: Request, callCount: number): Reply | Promise<Reply> {
    const start = performance.now(), reply = this.decider.decide(request);
    if (reply instanceof Promise) return this.waitFor(reply, start);
    const end = performance.now();
    this.timedSeconds += callCount * (end - start) / 1000;
    if (end > this.flushTime + FLUSH_MILLISECONDS) this.flushNow();
    return reply;
  }

  private async waitFor(reply: Promise<Reply>, start: number): Promise<Reply> {
    this.flusher ??= setInterval(() => this.flushNow(), FLUSH_MILLISECONDS);
    try {
      return await reply;
    } finally {
      this.timedSeconds += (performance.now() - start) / 1000;
    }
  }

  private flushNow(): void {
    this.flushTime = performance.now();
    try {
      this.flush();
    } catch (error) {
      this.flushFailure ??= error;
    }
  }
}
