import { assert, assertEquals } from "@std/assert";
import { BlockList, lastRowOf } from "../../lib/report/blocks.ts";
import { inLanes } from "../../lib/report/lanes.ts";
import { Random } from "../support/random.ts";

/** Each job is its start, its end, its first host and its number of hosts. */
function partsOf(jobs) {
  const list = new BlockList();
  jobs.forEach((job, item) => list.add(...job, item));
  const blocks = inLanes(list.sorted()), { starts, ends, rows, rowCounts, items } = blocks;
  return Array.from(items, (job, at) => ({
    job,
    start: starts[at],
    end: ends[at],
    top: rows[at],
    bottom: rows[at] + rowCounts[at],
    hostCount: lastRowOf(blocks, at) + 1 - Math.floor(rows[at]),
  }));
}

Deno.test("a job takes the first free lane, and the lanes below it that stay free", () => {
  const four = [[0, 4, 0, 1], [1, 2, 0, 1], [1, 2, 0, 1], [1, 9, 0, 1]];
  const later = [[5, 8, 0, 1], [9, 12, 0, 2], [10, 10, 0, 1]];
  assertEquals(
    partsOf([...four, ...later]).map(({ top, bottom }) => [top, bottom]),
    [[0, 0.25], [0.25, 0.5], [0.5, 0.75], [0.75, 1], [0, 0.75], [0, 2], [0, 1]],
  );
});

Deno.test("in lanes, no job hides another, and each keeps its hosts", () => {
  const random = new Random(1), overlap = (a, b, c, d) => Math.min(b, d) - Math.max(a, c) > 1e-9;
  for (let round = 0; round < 100; round++) {
    const jobs = Array.from({ length: 30 }, () => {
      const start = random.integer(0, 60);
      return [start, start + random.integer(0, 12), random.integer(0, 3), random.integer(1, 3)];
    });
    const parts = partsOf(jobs), hostCounts = jobs.map(() => 0);
    for (const [at, { job, start, end, top, bottom, hostCount }] of parts.entries()) {
      const [, , first, count] = jobs[job];
      assert(first <= top && top < bottom && bottom <= first + count + 1e-9);
      hostCounts[job] += hostCount;
      const hides = (it) =>
        overlap(start, end, it.start, it.end) && overlap(top, bottom, it.top, it.bottom);
      assert(!parts.slice(0, at).some(hides), `round ${round}`);
    }
    assertEquals(hostCounts, jobs.map(([, , , count]) => count));
  }
});
