/** What a run offers to a debugger, as the global `prony`. */

/** Named looks at a simulation. Each gives lines of text, and changes nothing. */
export type Views = Readonly<Record<string, () => readonly string[]>>;

export interface Debuggee {
  readonly views: Views;
  /** The file that holds the run at this moment, if one does. */
  brakeFile(): string | undefined;
  /** Where the run stands, in words such as "before event 5, at 0.25 s". */
  position(): string;
  /**
   * Lets `count` more events start, and stops before the next: at the brake if that is on, else at
   * a `debugger` statement. Resolves only in the first case.
   */
  runEvents(count: number): Promise<void>;
  /** Takes back `runEvents`. */
  forgetStop(): void;
  /** Leaves the brake file in place, for the other runs that it holds. */
  passBrake(): void;
  releaseBrake(): void;
}
