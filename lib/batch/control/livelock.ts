/** Notices a scheduler that keeps the simulation going and never gets anywhere. */

/** The most scheduler calls in a row at one date in which no job arrives, starts or ends. */
const MOST_IDLE_CALLS = 10_000;
/** The most calls in a row in which only the date moves, or only the scheduler's own jobs. */
const MOST_FRUITLESS_CALLS = 1_000_000;
/** The least step that counts as a new date: above the shortest wake-up plus a date's rounding. */
const SAME_DATE_SECONDS = 2e-5;

export class LivelockWatch {
  private previousDate = 0;
  private callsAtOneDate = 0;
  private idleCalls = 0;
  private callsAlone = 0;

  /** Notes progress on the input files, which are finite and so cannot feed a livelock. */
  noteInput(): void {
    this.callsAtOneDate = 0;
    this.noteDynamicJob();
  }

  noteDynamicJob(): void {
    this.idleCalls = this.callsAlone = 0;
  }

  /**
   * Counts a call of the scheduler, and says what is wrong once there have been too many.
   * @param date The simulated time, less what control messages took.
   * @param isAlone Whether no job runs and no input is still to come.
   */
  noteCall(date: number, isAlone: boolean): string | undefined {
    if (date - this.previousDate > SAME_DATE_SECONDS) this.callsAtOneDate = this.idleCalls = 0;
    this.previousDate = date;
    if (!isAlone) this.callsAlone = 0;
    if (++this.idleCalls > MOST_IDLE_CALLS) {
      return `the scheduler had itself called ${MOST_IDLE_CALLS} times in a row without letting ` +
        `time advance: ask for wake-ups at later dates`;
    }
    if (++this.callsAtOneDate > MOST_FRUITLESS_CALLS) {
      return `the scheduler made jobs of its own for ${MOST_FRUITLESS_CALLS} calls in a row ` +
        `without letting time advance`;
    }
    if (++this.callsAlone > MOST_FRUITLESS_CALLS) {
      return `the scheduler had itself called ${MOST_FRUITLESS_CALLS} times in a row and started ` +
        `no job, with nothing else left to happen: stop asking for wake-ups`;
    }
    return undefined;
  }
}
