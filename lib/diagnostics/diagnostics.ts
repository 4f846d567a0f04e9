import type { DebugLog } from "../base/debug_log.ts";
import type { Warn } from "../base/errors.ts";

/** What a command may ask of the real process that it runs in. */
export interface Diagnostics {
  readonly debugLog: DebugLog;
  /** Writes a warning on stderr. */
  readonly warn: Warn;
  /** Expands an output path's pattern, creates its folders, and claims it against other runs. */
  claimOutput(pattern: string): string;
}
