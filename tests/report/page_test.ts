import { assert, assertAlmostEquals, assertEquals, assertStringIncludes } from "@std/assert";
import { missingPeers } from "../support/peers.ts";
import { run } from "../support/process.ts";
import { inProject, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import {
  drag,
  hover,
  launchBrowser,
  pixelAt,
  prony,
  shownTime,
  tableOf,
  withReport,
} from "./browser.ts";
import { JOBS_HEADER, rowsOf, SWEEP } from "./support.ts";

const GANTT = "Jobs on hosts";

/** The seconds in `90 s` or `2.5 min (150 s)`. */
const secondsIn = (text) => Number(/([\d,.]+) s\)?$/.exec(text)[1].replaceAll(",", ""));

async function figuresAgreeWithTheFiles(browser, folder) {
  const batsim = inProject("fixtures/conformance/batch/cases/easy-delay/out");
  const inputs = ["-p", "batch-cluster.xml", "-w", "jobs.json", "-E"];
  const summary = await prony(folder, "batch", ...inputs, "--scheduler", "easy", "-e", "easy");
  await withReport(browser, folder, ["easy", batsim], async (page) => {
    const figures = await tableOf(page, "figures");
    [folder.file("easy"), batsim].forEach((prefix, at) => {
      const [totals] = rowsOf(`${prefix}_schedule.csv`);
      assertEquals(figures["Jobs"][at].replace(",", ""), totals.nb_jobs);
      assertEquals(figures["Hosts"][at], totals.nb_computing_machines);
      assertAlmostEquals(secondsIn(figures["Makespan"][at]), +totals.makespan, 0.005);
      // Batsim's mean divides by the rejected jobs too.
      const meanWait = totals.mean_waiting_time * totals.nb_jobs / totals.nb_jobs_finished;
      assertAlmostEquals(secondsIn(figures["Mean wait"][at]), meanWait, 0.005);
      assertAlmostEquals(secondsIn(figures["Longest wait"][at]), +totals.max_waiting_time, 0.005);
    });
    assertStringIncludes(summary, `utilisation       ${figures["Utilisation"][0]} of`);
    assertStringIncludes(summary, `slowdown  ${figures["Mean bounded slowdown"][0]} on`);
    const span = Math.max(...figures["Makespan"].map(secondsIn));
    const [job] = rowsOf(folder.file("easy_jobs.csv"))
      .sort((one, other) => other.execution_time - one.execution_time);
    const hostCount = Math.max(...figures["Hosts"].map(Number));
    const point = [
      (+job.starting_time + job.execution_time / 2) / span,
      (parseInt(job.allocated_resources) + 0.5) / hostCount,
    ];
    const details = await hover(page, GANTT, point);
    assertEquals(details["Job"], job.job_id);
    assertStringIncludes(details["Hosts"], job.allocated_resources);
    assertAlmostEquals(secondsIn(details["Ran"]), +job.execution_time, 0.005);
  });
}

async function smallRunIsDrawnAndZooms(browser, folder) {
  const name = "</script><img src=x><!--";
  folder.write(
    "<i>_jobs.csv",
    `${JOBS_HEADER}${name},w0,0,-1,COMPLETED_SUCCESSFULLY,0,40,0-2\n` +
      "late,w0,0,90,COMPLETED_KILLED,40,80,0-1\n",
  );
  folder.write("<i>_schedule.csv", "nb_computing_machines,nb_jobs\n4,2\n");
  folder.write("<i>_consumed_energy.csv", "time,energy\n40,60000\n80,80000\n");
  folder.write("<i>_log_waits.csv", "job_id,log_waiting_time\nlate,4\n");
  folder.write("<i>_partial", "Cause: <u>stalled</u>\n");
  await withReport(browser, folder, ["<i>"], async (page) => {
    const title = "<i> (partial)";
    assertEquals(await page.locator("h1").textContent(), title);
    assertStringIncludes(await page.locator(".note").textContent(), "Cause: <u>stalled</u>");
    const figures = await tableOf(page, "figures");
    // The jobs that had not ended held hosts too, so the utilisation is unknown.
    assertEquals([figures["Utilisation"], figures["Mean wait in the log"]], [undefined, ["4 s"]]);
    assertEquals((await hover(page, GANTT, [0.25, 0.1]))["Job"], name);
    assertEquals(await page.locator("img, u").count(), 0);
    assertEquals((await hover(page, GANTT, [0.75, 0.1]))["Waited in the log"], "4 s");
    assertEquals(await hover(page, GANTT, [0.8, 0.7]), {});
    assertEquals(await pixelAt(page, GANTT, [0.8, 0.1]), [0x3a, 0x6b, 0xa5, 255]);
    assertEquals((await pixelAt(page, GANTT, [0.8, 0.7]))[3], 0);
    await page.getByLabel("Colour by").selectOption("outcome");
    await shownTime(page);
    assertEquals(await pixelAt(page, GANTT, [0.8, 0.1]), [0xd5, 0x5e, 0x00, 255]);
    const early = async (chart) => (await hover(page, chart, [0.25, 0.5]))[title];
    assertEquals(await early("Utilisation"), "75.0%");
    assertEquals(await early("Jobs in the queue"), "1");
    assertEquals(await early("Power"), "1.5 kW");
    const waits = await hover(page, "Wait:", [0.7, 0.5]);
    assertEquals([waits[title], waits["real, from the log"]], ["50.0%", "100.0%"]);

    const whole = "0 s to 1 min 20 s";
    assertEquals(await shownTime(page), whole);
    await drag(page, GANTT, [0.6, 0.2], [0.9, 0.2]);
    assertEquals((await hover(page, GANTT, [0.25, 0.1]))["Job"], "late");
    assertEquals(await early("Power"), "500 W");
    await page.getByRole("button", { name: "Later" }).focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    assertEquals(await shownTime(page), whole);
    await page.locator(".plot").first().press("+");
    assertEquals(await shownTime(page), "20 s to 1 min");
    await page.keyboard.press("ArrowLeft");
    assertEquals(await shownTime(page), "10 s to 50 s");

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    assertEquals(await background(), "rgb(255, 255, 255)");
    await page.emulateMedia({ colorScheme: "dark" });
    assertEquals(await background(), "rgb(20, 23, 28)");
  });
}

async function oneJobIsFoundAmongMany(browser, folder) {
  // Job n runs on host n mod 100 from second 10 * floor(n / 100) for 10 s.
  const rows = Array.from({ length: 100_000 }, (_, job) => {
    const start = 10 * Math.floor(job / 100);
    return `${job},w0,0,-1,COMPLETED_SUCCESSFULLY,${start},${start + 10},${job % 100}\n`;
  });
  folder.write("many_jobs.csv", JOBS_HEADER + rows.join(""));
  await withReport(browser, folder, ["many"], async (page) => {
    assert(folder.read("report.html").length < 4e6);
    assertEquals((await tableOf(page, "figures"))["Jobs"], ["100,000"]);
    for (const key of "++++]]") await page.locator(".plot").first().press(key);
    // In view: 625 s from 4687.5 s, and 25 hosts from 37.5. The point is at 5005 s on host 42.
    assertEquals((await hover(page, GANTT, [317.5 / 625, 5 / 25]))["Job"], "50042");
  });
}

async function replayIsDrawn(browser, folder) {
  const actions = (rank) => [
    "compute 1e9",
    `isend ${(rank + 1) % 1000} 0 1000`,
    `recv ${(rank + 999) % 1000} 0 1000`,
    "waitall",
  ];
  const lines = Array.from(
    { length: 1000 },
    (_, rank) => actions(rank).map((it) => `${rank} ${it}\n`),
  );
  folder.write("ring.trace", lines.flat().join(""));
  const { makespan, ranks } = JSON.parse(
    await prony(folder, "replay", "-p", "flat.xml", "--json", "--paje", "ring.paje", "ring.trace"),
  );
  await withReport(browser, folder, ["ring.paje"], async (page) => {
    const figures = await tableOf(page, "figures");
    assertEquals([figures["Ranks"], figures["Messages"]], [["1,000"], ["1,000"]]);
    assertAlmostEquals(secondsIn(figures["Makespan"][0]), makespan, 0.005);
    const computing = ranks.reduce((sum, rank) => sum + rank.computing, 0);
    const total = ranks.reduce((sum, rank) => sum + rank.finish, 0);
    const [, , share] = (await tableOf(page, "states"))["compute"];
    assertAlmostEquals(parseFloat(share), 100 * computing / total, 0.05);
    assertStringIncludes(
      await page.locator(".arrows").textContent(),
      "1,000 messages in view, 400",
    );
    // Six halvings leave 15.625 ranks in view from 492.1875: 492 to 507, who send and receive 17.
    for (const key of "]]]]]]") await page.locator(".plot").first().press(key);
    const state = await hover(page, "Ranks over time", [0.1, 0.53]);
    assertEquals([state["Rank"], state["State"]], ["rank-500", "compute"]);
    assertEquals(await page.locator(".arrows").textContent(), "17 messages in view");
    for (const key of "++++++]]]]]]") await page.locator(".plot").nth(1).press(key);
    const cell = await hover(page, "Messages:", [0.6, 0.53]);
    assertEquals([cell["From"], cell["To"], cell["Messages"]], ["rank-500", "rank-501", "1"]);
  });
}

async function simGridsTimelineIsDrawn(browser, folder) {
  const words = ["-np", "4", "-platform", "flat.xml", "-trace", "-trace-file", "sg.paje", "./ring"];
  for (const command of [["smpicc", "ring.c", "-o", "ring"], ["smpirun", ...words]]) {
    assertEquals((await run(command, { cwd: folder.path })).status, 0);
  }
  const ends = folder.read("sg.paje").match(/^16 /gm).length;
  await withReport(browser, folder, ["sg.paje"], async (page) => {
    const figures = await tableOf(page, "figures");
    assertEquals([figures["Ranks"], figures["Messages"]], [["4"], [`${ends}`]]);
    assert("PMPI_Allreduce" in await tableOf(page, "states"));
  });
}

async function sweepIsDrawn(browser, folder) {
  folder.write("study/results.csv", SWEEP);
  await withReport(browser, folder, ["study"], async (page) => {
    assertEquals(await tableOf(page, "failed"), { 4: ["32", "easy", "<b>timed out</b>"] });
    const waitsAt = (across) => hover(page, "mean_wait_seconds", [across, 0.5]);
    assertEquals(await waitsAt(0.05), {
      "--hosts": "8",
      "--scheduler fcfs": "110 s",
      "--scheduler easy": "90 s",
    });
    assertEquals(await waitsAt(0.95), { "--hosts": "32", "--scheduler fcfs": "40 s" });
    await page.getByLabel("Against").selectOption("--scheduler");
    await page.getByLabel("--hosts", { exact: true }).selectOption("mean over all");
    assertEquals(await waitsAt(0.1), { "--scheduler": "fcfs", "runs": "83.3 s" });
    // On 32 hosts easy gave no figure, so its mean would be over other machines than that of fcfs.
    assertEquals((await waitsAt(0.9))["runs"], undefined);
  });
}

async function nothingIsDrawnWithoutFault(browser, folder) {
  folder.write("none_jobs.csv", JOBS_HEADER);
  folder.write("instant_jobs.csv", `${JOBS_HEADER}a,w0,0,-1,COMPLETED_KILLED,0,0,0\n`);
  folder.write("none.paje", "%EventDef PajePopState 13\n%EndEventDef\n");
  folder.write("none/results.csv", "run,status,wall_seconds\n");
  await withReport(browser, folder, ["none", "instant", "none.paje", "none/"], async (page) => {
    assertEquals(await page.locator("h2").count(), 3);
    assert(!/NaN|undefined|∞/.test(await page.locator("main").textContent()));
  });
}

testWithBinary("reports open in a browser, with no error and no request", async (test) => {
  using folder = new TemporaryFolder();
  await prony(folder, "examples", ".");
  const browser = await launchBrowser();
  const step = (name, body, ignore = false) =>
    test.step({ name, ignore, fn: () => body(browser, folder) });
  try {
    await step("figures agree with our files and Batsim's", figuresAgreeWithTheFiles);
    await step("a small run is drawn, zooms, and keeps names as text", smallRunIsDrawnAndZooms);
    await step("one job is found among 100,000", oneJobIsFoundAmongMany);
    await step("1,000 ranks have their states, arrows and matrix", replayIsDrawn);
    const lacksSimGrid = missingPeers(["smpicc", "smpirun"]) !== undefined && !Deno.env.get("CI");
    await step(
      "SimGrid's timeline is drawn (needs smpirun)",
      simGridsTimelineIsDrawn,
      lacksSimGrid,
    );
    await step("a sweep is plotted, and its failures listed", sweepIsDrawn);
    await step("empty results show no NaN", nothingIsDrawnWithoutFault);
  } finally {
    await browser.close();
  }
}, ["chromium"]);
