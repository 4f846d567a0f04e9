import { assert, assertEquals } from "@std/assert";
import { missingPeers } from "../support/peers.ts";
import { TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { launchBrowser, prony, withReport } from "./browser.ts";
import * as batch from "./steps/batch.ts";
import * as reading from "./steps/reading.ts";
import * as replay from "./steps/replay.ts";
import * as sweep from "./steps/sweep.ts";
import * as taking from "./steps/taking.ts";
import * as trees from "./steps/trees.ts";
import { JOBS_HEADER } from "./support.ts";

async function nothingIsDrawnWithoutFault(browser, folder) {
  folder.write("none_jobs.csv", JOBS_HEADER);
  folder.write("instant_jobs.csv", `${JOBS_HEADER}a,w0,0,-1,COMPLETED_KILLED,0,0,0\n`);
  folder.write("none.paje", "%EventDef PajePopState 13\n%EndEventDef\n");
  folder.write("none/results.csv", "run,status,wall_seconds\n");
  await withReport(browser, folder, ["none", "instant", "none.paje", "none/"], async (page) => {
    assertEquals(await page.locator("h2").count(), 3);
    assert(!/NaN|undefined|∞/.test(await page.locator("main").innerHTML()));
  });
}

/** Each step's name, body and peers. They share one browser, which is slow to start. */
const STEPS = [
  ["a printed chart is whole, dark on white and under no bar", taking.chartsFitThePrintedPage, [
    "pdftoppm",
  ]],
  ["every chart saves as SVG, PNG and CSV, with names as text", taking.everyChartIsSaved],
  ["the address holds the view, and a range can be typed", taking.addressHoldsTheView],
  ["figures agree with our files and Batsim's", batch.figuresAgreeWithTheFiles],
  ["a small run is drawn, zooms, and keeps names as text", batch.smallRunIsDrawnAndZooms],
  ["one job is found among 100,000, and they save as an image", batch.oneJobIsFoundAmongMany],
  ["a site has its dates, real waits, outages and groups", batch.siteHasDatesWaitsAndOutages],
  ["jobs are found, and listed in any order", batch.jobsAreFoundAndListed],
  ["jobs that share a host, and attempts, are told apart", batch.jobsOnOneHostAreToldApart],
  ["a run with failures has its outages and attempts", batch.failuresOfARealRunAreDrawn],
  ["1,000 ranks have their states, arrows and matrix", replay.replayIsDrawn],
  [
    "messages and ranks' waits are exact, and digits follow the zoom",
    replay.messagesAndWaitsAreExact,
  ],
  ["SimGrid's timeline is drawn", replay.simGridsTimelineIsDrawn, ["smpicc", "smpirun"]],
  ["a sweep is plotted, and its failures listed", sweep.sweepIsDrawn],
  ["intervals and paired differences are those worked by hand", sweep.intervalsAreDrawn],
  ["charts have the numbers of the sweep's own files", sweep.chartsAgreeWithTheSweep],
  ["equal lines, many categories and wide ranges can be read", sweep.crowdedChartsAreLegible],
  ["the keys reach every detail, and a tooltip follows the view", reading.keysReachEveryDetail],
  ["the sticky bar never covers the focused chart", reading.focusIsNeverCovered],
  ["at 375 px nothing is cut or overlaps", reading.narrowWindowCutsNothing],
  ["crashes are drawn as a tree", trees.crashesAreDrawn],
  ["live stacks are drawn as a tree", trees.stacksAreDrawn],
  ["empty results show no NaN", nothingIsDrawnWithoutFault],
];

testWithBinary("reports open in a browser, with no error and no request", async (test) => {
  using folder = new TemporaryFolder();
  await prony(folder, "examples", ".");
  const browser = await launchBrowser();
  try {
    for (const [name, body, peers = []] of STEPS) {
      const missing = Deno.env.get("CI") ? undefined : missingPeers(peers);
      await test.step({
        name: missing ? `${name} (skipped: ${missing})` : name,
        ignore: missing !== undefined,
        fn: () => body(browser, folder),
      });
    }
  } finally {
    await browser.close();
  }
}, ["chromium"]);
