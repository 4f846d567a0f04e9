/** What the sanitizer can find. Users write these names, so they never change. */

import { InputError, type Place, suggestion } from "../base/mod.ts";

export const HEADLINES = {
  "unlock-unlocked": "unlock of an unlocked mutex",
  "unlock-by-other": "unlock of a mutex held by another actor",
  "double-lock": "mutex locked twice by its holder",
  "end-holding-lock": "actor ends while holding a mutex",
  "lock-order-inversion": "mutexes are locked in orders that can deadlock",
  "deadlock": "a wait that nothing can end",
  "double-wait": "request waited twice",
  "use-after-completion": "request used after its completion",
  "request-leak": "leaked request, never waited for",
  "unreceived-message": "message never received",
  "truncation": "message truncated by a smaller receive",
  "collective-mismatch": "collectives differ between ranks",
  "double-release": "a job's hosts or activities are released twice",
  "use-after-release": "a job is used after its release",
  "illegal-decision": "illegal decision of the scheduler",
} as const;

/** The name of a kind of finding, as reports show it and as it is suppressed. */
export type FindingName = keyof typeof HEADLINES;

/** The findings after which a run cannot go on. */
const FINAL: readonly FindingName[] = ["deadlock", "use-after-release", "illegal-decision"];

/** Refuses a name that is unknown, or whose finding cannot be suppressed. */
export function readSuppressed(names: readonly string[], place?: Place): FindingName[] {
  const all = Object.keys(HEADLINES) as FindingName[];
  const choices = all.filter((name) => !FINAL.includes(name));
  return names.map((text) => {
    const name = choices.find((choice) => choice === text);
    if (name !== undefined) return name;
    const problem = FINAL.some((final) => final === text)
      ? `Cannot suppress "${text}": no run can go on after it.`
      : `Unknown finding "${text}"${suggestion(text, all) || "."}`;
    throw new InputError(`${problem} These can be suppressed: ${choices.join(", ")}`, place);
  });
}
