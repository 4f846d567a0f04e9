/** Reports in headless Chromium, handled as a reader would. */

import { assertEquals } from "@std/assert";
import { toFileUrl } from "@std/path";
import { findProgram } from "../support/peers.ts";
import { runProny } from "../support/prony.ts";

export async function launchBrowser() {
  const { chromium } = await import("playwright-core");
  const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return await chromium.launch({
    executablePath: findProgram("chromium"),
    args: ["--no-first-run", ...quiet.map((feature) => `--disable-${feature}`)],
  });
}

export async function prony(folder, ...words) {
  const { status, stdout, stderr } = await runProny(words, { cwd: folder.path });
  assertEquals(status, 0, stderr);
  return stdout;
}

/** Lends `look` the report of `operands`, which must log nothing and ask for nothing. */
export async function withReport(browser, folder, operands, look) {
  await prony(folder, "report", ...operands);
  const url = toFileUrl(folder.file("report.html")).href, complaints = [];
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(60_000);
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() === url || complaints.push(request.url()));
  try {
    await page.goto(url);
    await page.waitForSelector("footer");
    await look(page);
  } finally {
    await page.close();
    assertEquals(complaints, []);
  }
}

/** A table's cells, by the heading of their row. */
export async function tableOf(page, className) {
  return Object.fromEntries(
    await page.locator(`table.${className} tbody tr`).evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent))
        .map(([heading, ...cells]) => [heading, cells])
    ),
  );
}

function chart(page, title) {
  return page.locator("figure", { has: page.locator("h3", { hasText: title }) }).first();
}

function nextFrame(page) {
  return page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
}

/** Points are shares of the chart's width and height. */
async function moveTo(page, title, [across, down]) {
  const area = chart(page, title).locator(".u-over");
  await area.evaluate((it) => it.scrollIntoView({ block: "center" }));
  await nextFrame(page);
  const { x, y, width, height } = await area.boundingBox();
  await page.mouse.move(x + across * width, y + down * height, { steps: 2 });
}

/** The tooltip's rows at a point. */
export async function hover(page, title, point) {
  await moveTo(page, title, point);
  const cells = await page.locator("#tooltip:not([hidden]) > *").allTextContents();
  return Object.fromEntries(cells.flatMap((cell, at) => at % 2 ? [] : [[cell, cells[at + 1]]]));
}

export async function drag(page, title, from, to) {
  await moveTo(page, title, from);
  await page.mouse.down();
  await moveTo(page, title, to);
  await page.mouse.up();
  await nextFrame(page);
}

export async function shownTime(page) {
  await nextFrame(page);
  return await page.locator("output").first().textContent();
}

/** The red, green, blue and opacity that the chart's canvas has at a point. */
export function pixelAt(page, title, point) {
  return chart(page, title).evaluate((figure, [across, down]) => {
    const canvas = figure.querySelector("canvas"), origin = canvas.getBoundingClientRect();
    const { x, y, width, height } = figure.querySelector(".u-over").getBoundingClientRect();
    const at = [x - origin.x + across * width, y - origin.y + down * height];
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(canvas, ...at.map((it) => -Math.floor(it)));
    return [...copy.getImageData(0, 0, 1, 1).data];
  }, point);
}
