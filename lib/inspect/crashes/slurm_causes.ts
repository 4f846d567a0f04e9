/** Gives the processes that Slurm killed the reason that it wrote in their log. */

import { type Crash, describeSignal, SIGKILL, SIGTERM } from "./crash.ts";
import { fateOf, jobOf } from "./deaths.ts";
import { OUT_OF_MEMORY } from "./readers/slurm.ts";

/** A line of slurmstepd's stays a crash of its own only if no process is known that it explains. */
export function withSlurmCauses(crashes: Crash[]): Crash[] {
  if (!crashes.some(({ writer }) => writer === "slurmstepd")) return crashes;
  const explained = new Set<Crash>();
  for (const job of Map.groupBy(crashes, jobOf).values()) {
    const notices = job.filter(({ writer }) => writer === "slurmstepd");
    const processes = job.filter(({ writer }) => writer !== "slurmstepd");
    const kills = notices.filter(({ isWholeJob }) => !isWholeJob);
    for (const kill of explainKills(kills, processes)) explained.add(kill);

    // The job and each of its steps get a line.
    const endings = Map.groupBy(notices.filter(({ isWholeJob }) => isWholeJob), (end) => end.cause);
    for (const [cause, lines] of endings) {
      const ended = processes.filter((crash) =>
        [SIGTERM, SIGKILL].some((signal) => crash.cause === describeSignal(signal))
      );
      for (const crash of ended) blame(crash, `${cause}, with ${crash.cause}`, lines[0]!);
      const isTold = ended.length > 0 || (cause === OUT_OF_MEMORY && kills.length > 0);
      for (const line of lines.slice(isTold ? 0 : 1)) explained.add(line);
    }
  }
  return crashes.filter((crash) => !explained.has(crash));
}

/** Returns the kills whose victims are among the processes. */
function explainKills(kills: readonly Crash[], processes: readonly Crash[]): Crash[] {
  const killed = processes.filter((crash) => fateOf(crash) === SIGKILL);
  const others = killed.filter(({ cause }) => cause !== OUT_OF_MEMORY);
  const unnamed = kills.length - (killed.length - others.length);
  const cause = unnamed < others.length
    ? `${describeSignal(SIGKILL)}, ${unnamed} of them ${OUT_OF_MEMORY}`
    : OUT_OF_MEMORY;
  for (const crash of unnamed > 0 ? others : []) blame(crash, cause, kills[0]!);
  return kills.slice(0, killed.length);
}

function blame(crash: Crash, cause: string, notice: Crash): void {
  crash.cause = cause;
  crash.message ??= notice.message;
}
