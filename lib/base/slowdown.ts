/** Jobs shorter than this count as this long. */
const BOUND_SECONDS = 10;

/** One definition for a run's summary and for its report. */
export function boundedSlowdown(turnaroundSeconds: number, runSeconds: number): number {
  return Math.max(1, turnaroundSeconds / Math.max(runSeconds, BOUND_SECONDS));
}
