/** What is left when no event is. */

import { deadlockFinding, type Finding, type Site, type Waiter } from "../../sanitizer/mod.ts";
import type { Runtime } from "./runtime.ts";
import { Phase, type Strand } from "./strand.ts";

/** Some strand must be unfinished. None can be resumed afterwards. */
export async function findDeadlock({ strands, kernel }: Runtime): Promise<Finding> {
  const searches: Promise<unknown>[] = [];
  const sitesOf = (strand: Strand): [Site, ...Site[]] => {
    const wait = strand.waits.first!, { reason, date } = wait;
    const what = `waits in ${reason.describe()}`;
    const site = { who: strand.who, host: strand.hostName, date, what, frames: wait.frames };
    if (site.frames === undefined) searches.push(wait.locate().then((at) => site.frames = at));
    return [site, ...reason.explanation?.() ?? []];
  };
  const stuck = strands.filter(({ phase }) => phase !== Phase.Finished);
  const noun = stuck.every(({ who }) => /^rank \d+$/.test(who)) ? "rank" : "actor";
  const waiters = stuck.map((strand): Waiter => ({
    id: strand.id,
    name: noun === "rank" ? strand.who.slice("rank ".length) : JSON.stringify(strand.name),
    doing: `in ${strand.waits.first!.reason.call}`,
    waitsFor: strand.waits.toArray().flatMap(({ reason }) => reason.waitsFor?.() ?? []),
    sites: () => sitesOf(strand),
  }));
  const finding = deadlockFinding({ date: kernel.now, noun, totalCount: strands.length, waiters });
  await Promise.all(searches);
  return finding;
}
