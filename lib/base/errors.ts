/** Failures that are a message to the user. Anything else that is thrown is a bug in prony. */

/** Where a fault lies: a file, or a flag such as `--cfg`. Lines count from 1. */
export interface Place {
  readonly file: string;
  readonly line?: number;
}

export function formatPlace({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** Shown as its message alone, with no stack. */
export abstract class PronyError extends Error {
  abstract readonly exitStatus: number;
}

/** The surroundings failed: a full disk, a closed pipe, an input that vanished in mid-run. */
export class SurroundingsError extends PronyError {
  override readonly name = "SurroundingsError";
  readonly exitStatus = 1;
}

/** Bad usage or bad input. The message gives the cause and the fix. */
export class InputError extends PronyError {
  override readonly name = "InputError";
  readonly exitStatus = 2;

  constructor(causeAndFix: string, readonly place?: Place) {
    super(place ? `${formatPlace(place)}: ${causeAndFix}` : causeAndFix);
  }
}

/** A verdict on the simulated world, such as a deadlock. */
export class VerdictError extends PronyError {
  override readonly name = "VerdictError";
  readonly exitStatus = 3;
}

/** Receives what the user should know although the run goes on. */
export type Warn = (message: string, place?: Place) => void;

/** Receives each fault of a file. Unless it throws, reading goes on to the next one. */
export type OnFault = (fault: InputError) => void;

export const stopAtFault: OnFault = (fault) => {
  throw fault;
};

/** Whether `step` went well. If it finds bad input, `onFault` is told. */
export function survives(step: () => unknown, onFault: OnFault): boolean {
  try {
    step();
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    onFault(error);
    return false;
  }
}

/** Stays on in releases: a crash report is better than a wrong result. */
export function invariant(holds: boolean, expectation: string): asserts holds {
  if (!holds) throw new Error(`Broken invariant: ${expectation}`);
}

/** The limit behind a failure that names none. */
const LIMIT_ADVICE: readonly (readonly [failure: RegExp, advice: string])[] = [
  [/Too many open files(?! in system)/, 'raise "ulimit -n"'],
  [/spawn.*Resource temporarily unavailable/s, 'raise "ulimit -u"'],
];

/** The system's reason for a failed call, without the error number and the call's name. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const reason = message.replace(/ \(os error \d+\).*$/s, "");
  const [, advice] = LIMIT_ADVICE.find(([failure]) => failure.test(reason)) ?? [];
  return advice === undefined || reason.includes(advice) ? reason : `${reason} (${advice})`;
}
