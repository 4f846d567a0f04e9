/** Batch runs in the page. */

import { assert, assertAlmostEquals, assertEquals, assertStringIncludes } from "@std/assert";
import { inProject } from "../../support/prony.ts";
import {
  bringIntoView,
  chart,
  drag,
  enter,
  field,
  GANTT,
  hover,
  pixelAt,
  press,
  prony,
  rowsIn,
  save,
  savedRows,
  shownTime,
  tableOf,
  textsOf,
  tooltip,
  withReport,
} from "../browser.ts";
import { JOBS_HEADER, rowsOf, secondsIn, writeSite } from "../support.ts";

export async function figuresAgreeWithTheFiles(browser, folder) {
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

export async function smallRunIsDrawnAndZooms(browser, folder) {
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

export async function oneJobIsFoundAmongMany(browser, folder) {
  // Job n runs on host n mod 100 from second 10 * floor(n / 100) for 10 s.
  const rows = Array.from({ length: 100_000 }, (_, job) => {
    const start = 10 * Math.floor(job / 100);
    return `${job},w0,0,-1,COMPLETED_SUCCESSFULLY,${start},${start + 10},${job % 100}\n`;
  });
  folder.write("many_jobs.csv", JOBS_HEADER + rows.join(""));
  await withReport(browser, folder, ["many"], async (page) => {
    assert(folder.read("report.html").length < 4e6);
    assertEquals((await tableOf(page, "figures"))["Jobs"], ["100,000"]);
    // The longest wait, 9,990 s, is that of the last 100 jobs, which keep their order.
    const listed = (await rowsIn(page, "jobs")).map(([id]) => Number(id));
    assertEquals(listed, Array.from({ length: 50 }, (_, at) => 99_900 + at));
    await press(page, GANTT, "++++]]");
    // In view: 625 s from 4687.5 s, and 25 hosts from 37.5. The point is at 5005 s on host 42.
    assertEquals((await hover(page, GANTT, [317.5 / 625, 5 / 25]))["Job"], "50042");
    await press(page, GANTT, "0");
    const { text } = await save(page, GANTT, "SVG");
    assert(text.includes("<image") && text.length < 2e6);
  });
}

export async function siteHasDatesWaitsAndOutages(browser, folder) {
  writeSite(folder);
  await withReport(browser, folder, ["site"], async (page) => {
    // 139 days after 1 March is 18 July, and the clock has moved on by an hour.
    assertEquals(await shownTime(page), "2026-03-01 00:00 to 2026-07-18 01:00");
    assert((await textsOf(page, GANTT, ".axis.x")).includes("1 Mar2026"));
    const b = await hover(page, GANTT, [30 / 139, 0.1]);
    assertEquals([b["Started"], b["Finished"]], ["2026-03-11 00:00:00", "2026-04-30 01:00:00"]);
    assertEquals(await hover(page, GANTT, [75 / 139, 0.9]), {
      "Outage": "maintenance",
      "Hosts": "4: 0-3",
      "From": "2026-05-10 01:00:00",
      "To": "2026-05-20 01:00:00",
      "Lasts": "10 d (864,000 s)",
    });
    assertEquals((await press(page, GANTT, "mn"))["To"], "after the end of the run");
    assertEquals(await textsOf(page, GANTT, ".legend").then((keys) => keys.at(-1)), "outage");
    assertEquals((await hover(page, "Hosts out of service", [75 / 139, 0.5]))["site"], "4");

    // a and b were submitted together, and waited 0 and 10 days, but 2 and 4 in the log.
    const [first, second] = [
      await press(page, "Mean wait,", "n"),
      await press(page, "Mean wait,", "n"),
    ];
    assertEquals([first["site"], first["real, from the log"]], ["5 d", "3 d"]);
    assertEquals([second["site"], second["real, from the log"]], ["100 d", "50 d"]);
    assertEquals(
      await savedRows(page, "By partition"),
      [
        ["cpu", "432000", "259200"],
        ["gpu", "8640000", "4320000"],
      ].map(([partition, simulated, real]) => ({
        partition,
        "mean_waiting_time of site": simulated,
        "mean_waiting_time of real, from the log": real,
      })),
    );
    await field(page, "Dates").selectOption("elapsed");
    assertEquals(await shownTime(page), "0 s to 139 d");
  });
}

export async function jobsAreFoundAndListed(browser, folder) {
  writeSite(folder);
  await withReport(browser, folder, ["site"], async (page) => {
    const listed = async () => (await rowsIn(page, "jobs")).map(([id]) => id);
    assertEquals(await listed(), ["c", "b", "a"]);
    await page.getByRole("button", { name: "Ran", exact: true }).press("Enter");
    assertEquals(await listed(), ["b", "a", "c"]);
    await page.keyboard.press("Enter");
    assertEquals(await listed(), ["c", "a", "b"]);

    assertEquals(await enter(page, "Find job", "zz"), "No job that ran has the id zz.");
    assertEquals(await enter(page, "Find job", "no"), "Job no was rejected, and never ran.");
    await enter(page, "Find job", "a");
    assertEquals((await tooltip(page))["Job"], "a");
    // The job's 10 days, and a quarter more.
    assertEquals(await shownTime(page), "2026-03-01 00:00 to 2026-03-13 12:00");
    await bringIntoView(page, "Jobs in view");
    await page.getByText("2 jobs", { exact: true }).waitFor();
    assertEquals(await listed(), ["a", "b"]);

    await page.getByRole("button", { name: "Longest wait" }).click();
    const longest = await tooltip(page);
    assertEquals([longest["Job"], longest["Waited"]], ["c", "100 d (8,640,000 s)"]);
    assertEquals(await chart(page, GANTT).locator(".found").count(), 1);
  });
}

export async function jobsOnOneHostAreToldApart(browser, folder) {
  const job = (id, state, start, finish) => `${id},w0,${start},-1,${state},${start},${finish},0\n`;
  const done = "COMPLETED_SUCCESSFULLY";
  folder.write("shared_jobs.csv", JOBS_HEADER + job("7", done, 0, 100) + job("8", done, 10, 100));
  folder.write(
    "again_jobs.csv",
    JOBS_HEADER + job("7", "REQUEUED", 0, 9) + job("7#1", done, 9, 20),
  );
  await withReport(browser, folder, ["shared", "again"], async (page) => {
    const [upper, lower] = [
      await hover(page, GANTT, [0.5, 0.25]),
      await hover(page, GANTT, [0.5, 0.75]),
    ];
    assertEquals([upper["Job"], lower["Job"], lower["Hosts"]], ["7", "8", "1: 0"]);
    assertEquals((await tableOf(page, "figures"))["Times that a job was requeued"], ["0", "1"]);
    await enter(page, "Find job", "7#1");
    const marked = (await page.locator(".remarks").allTextContents()).join().match(/Job \S+/g);
    assertEquals(marked, ["Job 7", "Job 7#1"]);
    await press(page, GANTT, "++");
    await field(page, "Find job").press("Enter");
    assertEquals(await shownTime(page), "0 s to 1 min 40 s");
  });
}

export async function failuresOfARealRunAreDrawn(browser, folder) {
  const failing = ["--mtbf", "2000000", "--repair-time", "5000", "--requeue"];
  const summary = JSON.parse(
    await prony(
      folder,
      "batch",
      "-w",
      "site.swf",
      "--scheduler",
      "easy",
      ...failing,
      "-e",
      "failing",
      "--json",
    ),
  );
  await withReport(browser, folder, ["failing"], async (page) => {
    assertEquals(await page.locator(".note").count(), 0);
    const figures = await tableOf(page, "figures");
    assertAlmostEquals(secondsIn(figures["Mean wait"][0]), summary.waitSeconds.mean, 0.005);
    assert((await savedRows(page, GANTT)).some(({ outcome }) => outcome === "requeued"));
    assertEquals((await press(page, GANTT, "m"))["Outage"], "failure");
  });
}
