/** `--stats`: what a run cost the real machine. */

import { formatFixed, labelledLines } from "../../base/mod.ts";
import type { Meter, SolverWork } from "../../diagnostics/mod.ts";

/** Made as the command starts. One command may drive several kernels, and their figures add up. */
export class Stats implements Meter {
  readonly #milliseconds = { "start-up": 0, "reading": 0, "simulating": 0, "writing": 0 };
  /** Deno's clock starts with the runtime, before any of our code is loaded. */
  #phaseStart = 0;
  #eventCount = 0;
  #callCount = 0;
  #touchCount = 0;
  #changeCount = 0;
  #hasSimulated = false;

  constructor() {
    this.#endPhase("start-up");
  }

  beginSimulation(): void {
    this.#endPhase("reading");
  }

  endSimulation(eventCount: number, solvers: readonly SolverWork[]): void {
    this.#endPhase("simulating");
    this.#hasSimulated = true;
    this.#eventCount += eventCount;
    for (const solver of solvers) {
      this.#callCount += solver.solveCount;
      this.#touchCount += solver.touchCount;
      this.#changeCount += solver.levelChangeCount;
    }
  }

  /** Empty if the command ended before it simulated anything. */
  report(): string {
    if (!this.#hasSimulated) return "";
    this.#endPhase("writing");
    const perCall = (count: number) => formatFixed(count / Math.max(1, this.#callCount), 1);
    const phases = Object.entries(this.#milliseconds);
    const rows = [
      ["events", `${this.#eventCount}`],
      [
        "events per second",
        formatFixed(1000 * this.#eventCount / this.#milliseconds.simulating, 0),
      ],
      ["solver calls", `${this.#callCount}`],
      ["flows touched per call", perCall(this.#touchCount)],
      ["rates set per call", perCall(this.#changeCount)],
      ...phases.map(([phase, spent]) => [`time ${phase}`, `${formatFixed(spent / 1000, 3)} s`]),
      ["peak memory", `${formatFixed(process.resourceUsage().maxRSS * 1024 / 1e6, 0)} MB`],
    ];
    return labelledLines(rows, 24);
  }

  #endPhase(phase: "start-up" | "reading" | "simulating" | "writing"): void {
    const now = performance.now();
    this.#milliseconds[phase] += now - this.#phaseStart;
    this.#phaseStart = now;
  }
}
