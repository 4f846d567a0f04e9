/** Puts ranks and their messages into the words of a report. */

import type { Site } from "../../sanitizer/mod.ts";
import { ANY_SOURCE, ANY_TAG } from "../action.ts";
import type { ApplicationSetup } from "../engine/setup.ts";

/** One action of a rank. */
export interface Step {
  readonly rank: number;
  readonly line: number;
  readonly date: number;
  /** Its name, as in a trace. */
  readonly action: string;
}

export function siteOf(setup: ApplicationSetup, step: Step, what: string): Site {
  const { rank, line, date, action } = step, { source, jobId } = setup;
  return {
    who: `rank ${rank}${jobId === undefined ? "" : ` of job ${jobId}`}`,
    what,
    host: setup.hostName(setup.hosts[rank]!),
    date,
    frames: source.framesOf?.(rank, line) ?? [{ ...source.placeOf(rank, line), name: action }],
  };
}

/** Such as `send to rank 1 with tag 7`. A message inside a collective has no tag. */
export function describeTransfer(isSend: boolean, peer: number, tag: number | undefined): string {
  const who = peer === ANY_SOURCE ? "any rank" : peer < 0 ? "no rank" : `rank ${peer}`;
  const what = tag === undefined ? "" : tag === ANY_TAG ? " with any tag" : ` with tag ${tag}`;
  return `${isSend ? "send to" : "receive from"} ${who}${what}`;
}
