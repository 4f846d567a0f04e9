import type { Site } from "../../sanitizer/mod.ts";

/** What a strand waits for. */
export interface Reason {
  /** The name of the call, such as `receive`. A deadlock's report groups by it. */
  readonly call: string;
  /** The call with what matters of its arguments, such as `receive("requests")`. */
  describe(): string;
  /** Whether it ends whatever the others do, so that no finding can be about it. */
  readonly isSure?: boolean;
  /** The wait is given up, by a time-out or a kill: forget it. */
  cancel?(): void;
  /** Replaces the usual answer to a time-out, which is `cancel` and a `TimeoutError`. */
  expire?(): void;
  /** The strand was woken, but is killed before it runs: take back what it was granted. */
  revoke?(): void;
  /** For a deadlock's report: the ids of the strands that could end the wait. */
  waitsFor?(): readonly number[];
  /** For a deadlock's report: what explains the wait, such as where a mutex was locked. */
  explanation?(): readonly Site[];
}
