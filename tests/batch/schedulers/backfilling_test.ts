import { assertEquals } from "@std/assert";
import { IdSet } from "../../../lib/base/mod.ts";
import { toSixDecimals } from "../../../lib/batch/schedulers/dates.ts";
import { Holdings } from "../../../lib/batch/schedulers/policies/backfilling.ts";
import { exactly } from "../../../lib/batch/schedulers/policies/exact_date.ts";
import { Random } from "../../support/random.ts";

Deno.test("the running jobs stay in the order of a plain sort, as hundreds come and go", () => {
  const random = new Random(1), holdings = new Holdings(), jobs = [];
  for (let turn = 0; turn < 3000; turn++) {
    if (jobs.length > 0 && random.chance(turn < 1500 ? 0.35 : 0.65)) {
      holdings.remove(jobs.splice(random.integer(0, jobs.length - 1), 1)[0]);
    } else {
      jobs.unshift({ host: turn, end: random.integer(0, 200) });
      holdings.add(jobs[0], IdSet.range(turn, 1), exactly(jobs[0].end));
    }
    assertEquals(
      Array.from({ length: holdings.count }, (_, position) => holdings.at(position).hosts.first),
      jobs.toSorted((one, other) => one.end - other.end).map(({ host }) => host),
    );
  }
});

Deno.test("a policy plans with the dates that six printed decimals give, also next to a tie", () => {
  const random = new Random(2);
  for (let count = 0; count < 20_000; count++) {
    const date = random.chance(0.5)
      ? random.magnitude(1e-8, 4e9)
      : Math.floor(random.magnitude(0.5, 4e9)) + (random.integer(0, 999_999) + 0.5) / 1e6;
    const isTie = date * 128 % 2 === 1;
    if (!isTie) assertEquals(toSixDecimals(date), Number(date.toFixed(6)), `${date}`);
  }
});
