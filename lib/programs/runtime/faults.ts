/** What is said when a program goes wrong in a way that is not a sanitizer's finding. */

import {
  formatPlace,
  formatSeconds,
  type Place,
  PronyError,
  SurroundingsError,
} from "../../base/mod.ts";
import { shownWithOwnStack } from "../../base/io/mod.ts";
import { describeFailure, type Failure } from "../../kernel/mod.ts";
import { type Frames, userFrames } from "../../sanitizer/mod.ts";
import { FailureError } from "../api.ts";
import type { Strand, Wait } from "./strand.ts";

/** Unwinds a killed strand's code. */
export class Killed extends Error {
  override readonly name = "Killed";
}

/** `what` is the call or the actor that has failed. */
export function failureError(what: string, failure: Failure): FailureError {
  const { part, name } = failure;
  return new FailureError(`${what} failed: ${describeFailure(failure)}`, { [part]: name });
}

export function placeOf(frames: Frames | undefined): Place | undefined {
  return userFrames(frames)[0];
}

/** Names a strand and a date, such as `actor "a" on n0, at 1.000000000 s`. */
export function whoAndWhen({ who, hostName }: Strand, date: number): string {
  return `${who} on ${hostName}, at ${formatSeconds(date)}`;
}

export function programFault(text: string, frames: Frames | undefined): SurroundingsError {
  const place = placeOf(frames);
  return new SurroundingsError(place ? `${formatPlace(place)}: ${text}` : text);
}

/** Our own errors stay what they are, so that a broken invariant is still a crash report. */
export function thrownFault(heading: string, error: unknown): Error {
  if (error instanceof PronyError) return error;
  if (error instanceof Error && error.message.startsWith("Broken invariant: ")) return error;
  return new SurroundingsError(`${heading}:\n${shownWithOwnStack(error)}`, { cause: error });
}

export function outsideFault(strand: Strand, date: number): SurroundingsError {
  return faultNear(
    strand,
    `The ${whoAndWhen(strand, date)}, awaits something outside the simulation, such as a timer, ` +
      "a file or a promise of the program's own. Use sleep for time, and a mailbox or a " +
      "semaphore to wait for another actor. Read files with Deno.readTextFileSync, or before " +
      "the actors start",
  );
}

export function unawaitedFault(wait: Wait): SurroundingsError {
  return waitFault(wait, `never awaited it: write "await" before the call`);
}

export function abandonedFault(wait: Wait): SurroundingsError {
  const fix = "await the function that makes the call. In place of Promise.race, " +
    "use a timeout or waitAny";
  return waitFault(wait, `returned before its end: ${fix}`);
}

function waitFault({ strand, date, reason, frames }: Wait, faultAndFix: string): SurroundingsError {
  const text = `The ${whoAndWhen(strand, date)}, called ${reason.describe()} and ${faultAndFix}`;
  return faultNear(strand, text, frames);
}

/** An error placed at the call if its frames were kept, and else at the strand's spawn. */
export function faultNear(strand: Strand, text: string, frames?: Frames): SurroundingsError {
  if (frames) return programFault(text, frames);
  const note = strand.origin ? "The line is that of its spawn" : "--sanitize gives a line";
  return programFault(`${text}. ${note}.`, strand.origin);
}
