/** Reports in headless Chromium, handled as a reader would. */

import { assertEquals } from "@std/assert";
import { toFileUrl } from "@std/path";
import { csvParse } from "d3-dsv";
import { findProgram } from "../support/peers.ts";
import { runProny } from "../support/prony.ts";

export const GANTT = "Jobs on hosts";
export const NARROW = { viewport: { width: 375, height: 667 } };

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

/** Lends `look` the report of `operands`. */
export async function withReport(browser, folder, operands, look, options = {}) {
  await prony(folder, "report", ...operands);
  await withPage(browser, folder.file("report.html"), look, options);
}

/** The page must log nothing and ask for nothing. All use one tab, as a new one is slow to open. */
export async function withPage(browser, path, look, options = {}) {
  const { viewport = { width: 1280, height: 900 }, colorScheme = "light" } = options;
  const url = toFileUrl(path).href, complaints = [];
  const page = browser.contexts()[0]?.pages()[0] ?? await browser.newPage();
  await page.setViewportSize(viewport);
  await page.emulateMedia({ colorScheme });
  page.setDefaultTimeout(60_000);
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
  try {
    await page.goto(url);
    await page.waitForSelector("footer");
    await look(page);
  } finally {
    for (const event of ["console", "pageerror", "request"]) page.removeAllListeners(event);
    await page.mouse.move(0, 0);
    await page.goto("about:blank");
    assertEquals(complaints, []);
  }
}

/** A table's rows, as lists of cells. */
export function rowsIn(page, className) {
  return page.locator(`table.${className} tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

/** A table's cells, by the heading of their row. */
export async function tableOf(page, className) {
  const rows = await rowsIn(page, className);
  return Object.fromEntries(rows.map(([heading, ...cells]) => [heading, cells]));
}

export function chart(page, title) {
  return page.locator("figure", { has: page.locator("h3", { hasText: title }) }).first();
}

/** The second frame is for the charts that have just come into view. */
export function nextFrame(page) {
  return page.evaluate(async () => {
    for (const _ of [1, 2]) {
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    }
  });
}

export async function bringIntoView(page, title) {
  await chart(page, title).evaluate((it) => it.scrollIntoView({ block: "center" }));
  await nextFrame(page);
}

/** Where the area between a chart's axes lies in the window. */
function areaOf(page, title) {
  return chart(page, title).evaluate((figure) => {
    const area = figure.querySelector(".plot svg svg");
    const { a, e, f } = area.parentNode.getScreenCTM();
    return {
      x: e,
      y: f,
      width: a * area.width.baseVal.value,
      height: a * area.height.baseVal.value,
    };
  });
}

/** Points are shares of the area's width and height. */
async function moveTo(page, title, [across, down]) {
  await bringIntoView(page, title);
  const { x, y, width, height } = await areaOf(page, title);
  await page.mouse.move(x + across * width, y + down * height);
}

/** The rows of the tooltip, if there is one. */
export async function tooltip(page) {
  await nextFrame(page);
  const cells = await page.locator("#tooltip:not([hidden]) > *").allTextContents();
  return Object.fromEntries(cells.flatMap((cell, at) => at % 2 ? [] : [[cell, cells[at + 1]]]));
}

export async function hover(page, title, point) {
  await moveTo(page, title, point);
  return await tooltip(page);
}

/** Presses keys in a chart, and gives the tooltip that they leave. */
export async function press(page, title, keys) {
  await chart(page, title).locator(".plot").focus();
  await nextFrame(page);
  for (const key of keys) await page.keyboard.press(key);
  return await tooltip(page);
}

export async function drag(page, title, from, to) {
  await moveTo(page, title, from);
  await page.mouse.down();
  await moveTo(page, title, to);
  await page.mouse.up();
  await nextFrame(page);
}

export function field(page, label) {
  return page.getByLabel(label, { exact: true }).first();
}

/** Types into a field, and gives its complaint. */
export async function enter(page, label, text) {
  await field(page, label).fill(text);
  await page.keyboard.press("Enter");
  await nextFrame(page);
  return await field(page, label).evaluate((input) => input.validationMessage);
}

export async function shownTime(page) {
  await nextFrame(page);
  return `${await field(page, "From").inputValue()} to ${await field(page, "To").inputValue()}`;
}

/** The texts of a part of a chart, such as `.legend` or `.axis.x`. */
export function textsOf(page, title, part) {
  return chart(page, title).locator(`.plot text${part}, .plot ${part} text`).allTextContents();
}

/** The red, green, blue and opacity that the chart's canvas has at a point. */
export function pixelAt(page, title, point) {
  return chart(page, title).locator("canvas").evaluate((canvas, [across, down]) => {
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(canvas, -Math.floor(across * canvas.width), -Math.floor(down * canvas.height));
    return [...copy.getImageData(0, 0, 1, 1).data];
  }, point);
}

/** The name and the bytes of the file that a chart's button saves. */
export async function save(page, title, format) {
  const started = page.waitForEvent("download");
  await chart(page, title).getByRole("button", { name: format }).click();
  const download = await started, bytes = await Deno.readFile(await download.path());
  return { name: download.suggestedFilename(), bytes, text: new TextDecoder().decode(bytes) };
}

export async function savedRows(page, title) {
  return [...csvParse((await save(page, title, "CSV")).text)];
}
