/** The one format of findings, which has the shape of ThreadSanitizer's. */

import { formatPlace, formatSeconds, VerdictError } from "../base/mod.ts";
import { type FindingName, HEADLINES } from "./findings.ts";
import { type Frames, userFrames } from "./stack.ts";

/** Who was where, and when. What is not known is left out. */
export interface Moment {
  /** The one who acts, such as `actor "server"`, `rank 3` or `job w0!1`. */
  readonly who: string;
  readonly host?: string;
  /** The simulated time, in seconds. */
  readonly date?: number;
  readonly frames?: Frames;
}

export interface Site extends Moment {
  /** Follows `who` in a sentence, such as `unlocks mutex "cache"`. */
  readonly what: string;
}

export interface Finding {
  readonly name: FindingName;
  /** What is wrong in this case, in one line or several. */
  readonly detail: string;
  readonly operation: Site;
  /** The operations that make it wrong. */
  readonly earlier?: readonly Site[];
  /** Where the object came from, or each of them. */
  readonly created?: Site | readonly Site[];
}

/** Ends a run with findings. The error's message is the formatted report. */
export class SanitizerError extends VerdictError {
  constructor(readonly findings: readonly Finding[]) {
    super(findings.map(formatFinding).join("\n"));
  }
}

const RULE = "==================";

export function formatFinding(
  { name, detail, operation, earlier = [], created = [] }: Finding,
): string {
  const sites = [operation, earlier, created].flat();
  // An operation with no line, such as an actor's end, is best known by what led to it.
  const top = sites.values().flatMap(({ frames }) => userFrames(frames)).next().value;
  const where = top ? ` ${formatPlace(top)}${top.name ? ` in ${top.name}` : ""}` : "";
  return [
    RULE,
    `WARNING: PronySanitizer: ${name}: ${HEADLINES[name]}`,
    ...detail.split("\n").map((line) => `  ${line}`),
    ...sites.flatMap((site) => ["", ...formatSite(site)]),
    "",
    oneLine(`SUMMARY: PronySanitizer: ${name}${where} (${HEADLINES[name]})`),
    RULE,
  ].join("\n");
}

function formatSite({ who, what, host, date, frames }: Site): string[] {
  const lines = userFrames(frames).map((frame, depth) =>
    `    #${depth} ${frame.name ?? "<anonymous>"} ${formatPlace(frame)}`
  );
  const setting = [host && `on ${host}`, date !== undefined && `at ${formatSeconds(date)}`]
    .filter(Boolean).join(" ");
  const heading = `  ${who} ${what}${setting && ` (${setting})`}${lines.length > 0 ? ":" : ""}`;
  return [heading, ...lines].map(oneLine);
}

/** A name with a line break in it must not pass for a frame or for another report. */
function oneLine(text: string): string {
  return text.replace(/[\r\n]/g, " ");
}
