/** Sweeps in the page. */

import { assert, assertAlmostEquals, assertEquals, assertStringIncludes } from "@std/assert";
import {
  chart,
  field,
  hover,
  NARROW,
  press,
  prony,
  rowsIn,
  savedRows,
  textsOf,
  withReport,
} from "../browser.ts";
import { REPLICATED, rowsOf, SWEEP } from "../support.ts";

const WAIT = "mean_waiting_time";
/** Student's t for 95 %, with one and two degrees of freedom. */
const T1 = Math.tan(0.475 * Math.PI), T2 = 0.95 * Math.sqrt(2 / (1 - 0.95 ** 2));

export async function sweepIsDrawn(browser, folder) {
  folder.write("study/results.csv", SWEEP);
  await withReport(browser, folder, ["study"], async (page) => {
    const title = "mean_wait_seconds";
    assertEquals(await rowsIn(page, "failed"), [[
      "--hosts 32, --scheduler easy",
      "<b>timed out</b>",
      "4",
    ]]);
    assertEquals(await hover(page, title, [0.05, 0]), {
      "--scheduler fcfs": "",
      "--hosts": "8",
      "Value": "110 s",
    });
    assertEquals((await savedRows(page, title)).map((row) => row[title]), [
      "110",
      "90",
      "100",
      "60",
      "40",
      "",
    ]);
    await field(page, "Against").selectOption("--scheduler");
    await field(page, "--hosts").selectOption("mean over all");
    assertEquals((await press(page, title, "n"))["Value"], "83.333333333 s");
    // On 32 hosts easy gave no figure, so its mean would be over other machines than that of fcfs.
    assertEquals(
      await textsOf(page, title, ".remarks").then(([text]) =>
        /Mean over --hosts. 1 point left out/.test(text)
      ),
      true,
    );
  });
}

function assertInterval(details, label, mean, margin) {
  assertAlmostEquals(parseFloat(details[label]), mean, 1e-9);
  assertAlmostEquals(parseFloat(details["95% from"]), mean - margin, 1e-5);
  assertAlmostEquals(parseFloat(details["to"]), mean + margin, 1e-5);
}

export async function intervalsAreDrawn(browser, folder) {
  folder.write("seeds/results.csv", REPLICATED);
  await withReport(browser, folder, ["seeds"], async (page) => {
    assertEquals(await field(page, "Against").locator("option").allTextContents(), [
      "--hosts",
      "--scheduler",
    ]);
    // 10, 20 and 60 have the mean 30 and the variance 700.
    const fcfs = await press(page, WAIT, "n");
    assertInterval(fcfs, "Mean", 30, T2 * Math.sqrt(700 / 3));
    assertEquals([fcfs["Runs"], fcfs["Rejected jobs"]], ["3 of 3", "2"]);
    assertEquals((await press(page, WAIT, "p"))["Runs"], "2 of 3");
    const fewer = (await savedRows(page, WAIT)).at(-1);
    assertEquals([fewer[WAIT], fewer.runs, fewer.replications], ["0.25", "2", "3"]);
    assertAlmostEquals(+fewer.high, 0.25 + T1 * 0.125, 1e-5);
    assertEquals(await textsOf(page, WAIT, " svg svg"), ["†", "†", "n=2"]);
    assertEquals((await rowsIn(page, "rejecting"))[0], [
      "--hosts 8, --scheduler fcfs, seed 1",
      "ok",
      "2",
      "r1",
    ]);

    // Seed by seed, easy waits 1, 2 and 6 s less on 8 hosts, which has the variance 7.
    await field(page, "Show").selectOption("difference from --scheduler fcfs");
    assertInterval(await press(page, WAIT, "n"), "Difference", -3, T2 * Math.sqrt(7 / 3));
    const pair = (await savedRows(page, WAIT)).at(-1);
    assertEquals([pair[`${WAIT} minus --scheduler fcfs`], pair.runs], ["-1.25", "2"]);
  });
}

export async function chartsAgreeWithTheSweep(browser, folder) {
  const matrix = { "--scheduler": ["fcfs", "easy"] };
  const args = ["-w", "site.swf", "--mtbf", "30d", "--requeue"];
  folder.write("two.json", JSON.stringify({ command: "batch", args, matrix, replications: 2 }));
  await prony(folder, "sweep", "two.json", "-o", "two");
  const prefix = `two/runs/${rowsOf(folder.file("two/results.csv"))[0].run}/out`;
  await withReport(browser, folder, ["two", prefix], async (page) => {
    await chart(page, "Jobs on hosts: two: --scheduler fcfs, seed 1").waitFor();
    for (
      const [file, shown] of [["intervals", "values"], [
        "differences",
        "difference from --scheduler fcfs",
      ]]
    ) {
      await field(page, "Show").selectOption(shown);
      const expected = rowsOf(folder.file(`two/${file}.csv`)).filter(({ figure }) =>
        figure === WAIT
      );
      const saved = await savedRows(page, new RegExp(`^${WAIT}`));
      assertEquals(saved.length, expected.length);
      saved.forEach((row, at) => {
        for (const end of ["low", "high"]) assertAlmostEquals(+row[end], +expected[at][end], 1e-3);
      });
    }
  });
}

export async function crowdedChartsAreLegible(browser, folder) {
  const names = Array.from(
    { length: 12 },
    (_, at) => `./plug-ins/a-scheduler-with-a-long-name-${at}.ts`,
  );
  const rows = names.flatMap((name, at) =>
    [1, 2].map((hosts) => `${at}${hosts},${hosts},${name},ok,1,${at && 10 ** at}\n`)
  );
  folder.write(
    "crowd/results.csv",
    `run,--hosts,--scheduler,status,wall_seconds,score\n${rows.join("")}`,
  );
  await withReport(browser, folder, ["crowd"], async (page) => {
    await field(page, "--scheduler").selectOption("a line for each");
    const marks = await chart(page, "wall_seconds").locator("svg svg path[transform]")
      .evaluateAll((paths) => paths.map((path) => path.getAttribute("transform")));
    assertEquals(new Set(marks).size, 24);

    await field(page, "Against").selectOption("--scheduler");
    assertEquals(await textsOf(page, "score", ".axis.y"), names);
    await field(page, "Scale").selectOption("logarithmic");
    assertStringIncludes(
      (await textsOf(page, "score", ".remarks"))[0],
      "cannot show 2 points at or below 0",
    );
    const lefts = await chart(page, "score").locator("svg svg path[transform]")
      .evaluateAll((paths) => paths.map((path) => path.transform.baseVal[0].matrix.e));
    assert(lefts[2] > lefts[0]);
    assertAlmostEquals(lefts[2] - lefts[0], lefts[20] - lefts[18], 0.01);
  }, NARROW);
}
