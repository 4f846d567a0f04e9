// @ts-types="@types/d3-dsv"
import { csvParse } from "d3-dsv";
import {
  assertAlmostEquals,
  assertEquals,
  assertMatch,
  assertStringIncludes,
  assertThrows,
} from "@std/assert";
import { Campaign } from "../../lib/sweep/campaign.ts";
import { intervalTables } from "../../lib/sweep/intervals.ts";
import { testWithBinary } from "../support/prony.ts";
import { Study } from "./support.ts";

/** `byPolicy` gives the one figure of each seed, or `undefined` for a run that failed. */
function tablesOf(byPolicy) {
  const entries = Object.entries(byPolicy);
  const runs = entries.flatMap(([policy, values]) =>
    values.map((_, at) => ({ parameters: [policy, `${at + 1}`] }))
  );
  const plan = { parameterNames: ["policy", "seed"], replications: entries[0][1].length, runs };
  const figures = entries.flatMap(([, values]) => values.map((wait) => wait && { wait }));
  return intervalTables(plan, ["wait", "absent"], figures);
}

function assertRows(table, expected) {
  assertEquals(table.length, expected.length);
  expected.forEach((row, at) =>
    row.forEach((cell, column) => {
      if (typeof cell === "string") assertEquals(table[at][column], cell);
      else assertAlmostEquals(Number(table[at][column]), cell, 1e-5);
    })
  );
}

Deno.test("intervals and paired differences are those of hand arithmetic", () => {
  const { intervals, differences } = tablesOf({
    a: [10, 20, 30, 40],
    b: [9, 18, 27, 38],
    c: [undefined, 25, undefined, 47],
    d: [11, undefined, undefined, undefined],
  });
  // Student's t at 97.5 % is 12.706205 with one degree of freedom, and 3.182446 with three.
  const around = (mean, margin) => [mean, mean - margin, mean + margin];
  assertRows(intervals, [
    ["policy", "figure", "runs", "replications", "mean", "low", "high"],
    ["a", "wait", "4", "4", ...around(25, 3.182446 * Math.sqrt(500 / 3 / 4))],
    ["b", "wait", "4", "4", ...around(23, 3.182446 * Math.sqrt(462 / 3 / 4))],
    ["c", "wait", "2", "4", ...around(36, 12.706205 * 11)],
    ["d", "wait", "1", "4", 11, "", ""],
  ]);
  assertRows(differences, [
    ["policy", "compared", "baseline", "figure", "runs", "replications", "mean", "low", "high"],
    // -1, -2, -3 and -2: far narrower than the intervals of a and b themselves.
    ["b", "policy", "a", "wait", "4", "4", ...around(-2, 3.182446 * Math.sqrt(2 / 3 / 4))],
    ["c", "policy", "a", "wait", "2", "4", ...around(6, 12.706205)],
    ["c", "policy", "b", "wait", "2", "4", ...around(8, 12.706205)],
    ["d", "policy", "a", "wait", "1", "4", 1, "", ""],
    ["d", "policy", "b", "wait", "1", "4", 2, "", ""],
    ["d", "policy", "c", "wait", "0", "4", "", "", ""],
  ]);
});

Deno.test("the values of a long list are compared with its first alone", () => {
  const { differences } = tablesOf(Object.fromEntries([..."abcdefghi"].map((it) => [it, [1]])));
  assertEquals(
    differences.slice(1).map((row) => row[0] + row[2]).join(),
    "ba,ca,da,ea,fa,ga,ha,ia",
  );
});

Deno.test("replications that are malformed, alike or seeded twice are refused", () => {
  using study = new Study();
  for (
    const [command, args, matrix, replications, words] of [
      ["batch", [], {}, 2.5, "a whole number from 1"],
      ["batch", [], {}, "3", "a whole number from 1"],
      ["batch", ["--seed=4"], {}, 3, 'use "--seed" themselves'],
      ["run", [], { "--shuffle": [1] }, 3, 'use "--shuffle" themselves'],
      ["batch", ["{mean}"], { mean: [1] }, 3, 'use "mean" themselves'],
      ["replay", [], {}, 3, "would be alike"],
      ["batch", [], { "--hosts": [1, 2] }, 60_000, "120000 combinations with its seeds"],
    ]
  ) {
    study.campaign(command, args, matrix, { replications });
    assertThrows(() => new Campaign(study.file("campaign.json")), Error, words);
  }
});

testWithBinary("a replicated sweep gives the same bytes again, grows, and ends", async () => {
  using study = new Study();
  const args = ["-w", "site.swf", "--hosts", "64", "--mtbf", "20d", "--requeue"];
  const matrix = { "--scheduler": ["fcfs", "easy"] };
  const tables = () => ["intervals", "differences"].map((name) => study.read(`out/${name}.csv`));
  study.campaign("batch", args, matrix, { replications: 2 });
  await study.sweep();
  study.campaign("batch", args, matrix, { replications: 3 });
  assertStringIncludes((await study.sweep()).stdout, "4 done already, 2 to do");
  assertEquals(study.column("seed").join(), "1,2,3,1,2,3");

  const waits = study.column("mean_waiting_time").map(Number), grown = tables();
  assertEquals(new Set(waits).size, 6);
  const [one, two, three] = [0, 1, 2].map((seed) => waits[3 + seed] - waits[seed]);
  const mean = (one + two + three) / 3;
  const deviation = Math.sqrt(((one - mean) ** 2 + (two - mean) ** 2 + (three - mean) ** 2) / 2);
  const row = csvParse(grown[1]).find(({ figure }) => figure === "mean_waiting_time");
  assertAlmostEquals(Number(row.mean), mean, 1e-6);
  assertAlmostEquals((row.high - mean) / deviation, 4.302653 / Math.sqrt(3), 1e-6);

  Deno.removeSync(study.file("out"), { recursive: true });
  await study.sweep(0, ["--jobs", "1"]);
  assertEquals(tables(), grown);
  study.campaign("batch", args, matrix);
  await study.sweep();
  assertEquals(study.list("out").filter((name) => name.endsWith(".csv")), ["results.csv"]);
});

testWithBinary("seeds that change nothing give no interval, and the summary says why", async () => {
  using study = new Study();
  const args = ["-w", "jobs.json", "--hosts", "16", "--scheduler", "fcfs"];
  study.campaign("batch", args, { "--mtbf": [null, "1d"] }, { replications: 4 });
  assertMatch(
    (await study.sweep()).stdout,
    /^1 combination had the same times.*--resample\n {2}--mtbf=''\n\n/,
  );
  const rows = csvParse(study.read("out/intervals.csv"));
  const withEnds = rows.filter(({ low, high }) => low + high !== "");
  assertEquals(new Set(withEnds.map((row) => row["'--mtbf"])), new Set(["1d"]));
});

testWithBinary("runs of another version are named, and joined only on request", async () => {
  using study = new Study();
  study.programCampaign([1, 2]);
  await study.sweep();
  for (const run of study.column("run")) {
    const name = `out/runs/${run}/outcome.json`;
    study.write(name, JSON.stringify({ ...JSON.parse(study.read(name)), version: "0.0.9" }));
  }
  assertStringIncludes((await study.sweep()).stdout, "2 runs came from 0.0.9\n2 runs: 2 ok");
  study.programCampaign([1, 2, 3]);
  assertStringIncludes((await study.sweep(2)).stderr, "came from 0.0.9, whose results may differ");
  assertEquals(study.column("status"), ["ok", "ok"]);
  const kept = await study.sweep(0, ["--other-versions", "keep"]);
  assertStringIncludes(kept.stdout, "2 runs came from 0.0.9\n3 runs: 3 ok");
  const redone = await study.sweep(0, ["--other-versions", "redo"]);
  assertStringIncludes(redone.stdout, "1 done already, 2 to do\n3 runs: 3 ok");
});
