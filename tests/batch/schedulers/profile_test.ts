import { assert, assertEquals } from "@std/assert";
import { IdSet } from "../../../lib/base/mod.ts";
import { exactly } from "../../../lib/batch/schedulers/policies/exact_date.ts";
import { FreeProfile } from "../../../lib/batch/schedulers/policies/profile.ts";
import { Random } from "../../support/random.ts";

/** Tries the present and each later end in turn, against every other reservation. */
function slowPlace({ hostCount, seconds }, preferred, others, allHosts, now) {
  const ends = new Set(others.map(({ end }) => end).filter((end) => end > now));
  for (const start of [now, ...[...ends].sort((one, other) => one - other)]) {
    const end = start + seconds;
    const overlapping = others.filter((other) => other.start < end && start < other.end);
    const taken = new Set(overlapping.flatMap(({ hosts }) => hosts));
    const free = allHosts.filter((host) => !taken.has(host));
    const best = start === now ? free.filter((host) => preferred.has(host)) : [];
    const hosts = (best.length >= hostCount ? best : free).slice(0, hostCount);
    if (hosts.length === hostCount) return { start, end, hosts };
  }
}

Deno.test("a plan places, moves and releases jobs as a plain list does", () => {
  const moves = { stayed: 0, "to lower hosts": 0, earlier: 0, later: 0 };
  for (let seed = 0; seed < 24; seed++) {
    const random = new Random(seed), someOf = (hosts) => hosts.filter(() => random.chance(0.8));
    const allHosts = [0, ...someOf(IdSet.range(1, random.pick([1, 6, 40])).toArray())];
    // Few lengths make dates coincide, and many fill several pages of the timeline.
    const longest = random.pick([3, 12, 400]), mostJobs = random.pick([8, 90]);
    const profile = new FreeProfile(IdSet.from(allHosts), exactly(0)), jobs = [];
    let now = 0;

    const place = (job) => {
      const preferred = IdSet.from(someOf(allHosts)), before = job.slot;
      const others = jobs.filter((other) => other !== job).map(({ slot }) => slot);
      job.slot = slowPlace(job, preferred, others, allHosts, now);
      const { start, end, hosts } = job.held = profile.place(job, preferred, job.held);
      const found = { start: start.high, end: end.high, hosts: [...hosts] };
      assertEquals(found, job.slot, `seed ${seed}`);
      if (!before) jobs.push(job);
      else if (found.start !== before.start) {
        moves[found.start < before.start ? "earlier" : "later"]++;
      } else moves[`${found.hosts}` === `${before.hosts}` ? "stayed" : "to lower hosts"]++;
    };

    for (let step = 0; step < 500; step++) {
      if (random.chance(0.05)) profile.advance(exactly(now += random.integer(0, longest)));
      else if (jobs.length < mostJobs && (jobs.length === 0 || random.chance(0.35))) {
        const hostCount = Math.round(random.magnitude(1, allHosts.length));
        place({ hostCount, seconds: random.integer(1, longest) });
      } else if (random.chance(0.85)) place(random.pick(jobs));
      else profile.release(jobs.splice(random.integer(0, jobs.length - 1), 1)[0].held);
    }

    for (const { held } of jobs.splice(0)) profile.release(held);
    place({ hostCount: allHosts.length, seconds: 1e9 });
  }
  for (const [kind, count] of Object.entries(moves)) assert(count > 100, `${count} ${kind}`);
});

Deno.test("a job fits a gap by exact dates, not by its rounded length", () => {
  // Host 0 is free from 0.1 to 0.1 + 0.7. Rounded, that is 0.7999999999999999, which is too soon.
  const startOf = (seconds) => {
    const all = IdSet.range(0, 2), profile = new FreeProfile(all, exactly(0.1));
    profile.place({ hostCount: 1, seconds: 0.7 }, IdSet.range(1, 1));
    profile.place({ hostCount: 2, seconds: 5 }, all);
    return profile.place({ hostCount: 1, seconds }, all).start.high;
  };
  assertEquals([startOf(0.7), startOf(0.7000000000000001)], [0.1, 5.8]);
});
