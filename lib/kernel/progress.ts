import { writeStderr } from "../diagnostics/mod.ts";

const QUIET_MILLISECONDS = 2000;
const REFRESH_MILLISECONDS = 250;
const DEFAULT_COLUMNS = 80;
const ERASE_TO_END_OF_LINE = "\x1b[K";

export interface Progressing {
  /** The state of the run, in one line. */
  describe(): string;
  /** The share of the work that is done, from 0 to 1. */
  progress?(): number;
}

/** One line that rewrites itself, only on a terminal and only once a run has proved long. */
export class ProgressLine {
  #nextRefresh = Deno.stderr.isTerminal() && Deno.env.get("TERM") !== "dumb"
    ? performance.now() + QUIET_MILLISECONDS
    : Infinity;
  #isShown = false;

  constructor(readonly run: Progressing) {}

  refresh(): void {
    const now = performance.now();
    if (now < this.#nextRefresh) return;
    this.#nextRefresh = now + REFRESH_MILLISECONDS;
    const share = this.run.progress?.() ?? NaN;
    const percent = share >= 0 ? `${Math.floor(100 * Math.min(share, 1))}% ` : "";
    // A line that wraps cannot be rewritten.
    const line = (percent + this.run.describe()).split("\n")[0]!.slice(0, columns() - 1);
    writeStderr(line, `${ERASE_TO_END_OF_LINE}\r`);
    this.#isShown = true;
  }

  erase(): void {
    if (this.#isShown) writeStderr("", `\r${ERASE_TO_END_OF_LINE}`);
    this.#isShown = false;
  }
}

function columns(): number {
  try {
    return Deno.consoleSize().columns || DEFAULT_COLUMNS;
  } catch {
    return DEFAULT_COLUMNS; // The terminal has been closed.
  }
}
