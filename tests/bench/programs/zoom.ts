/// <reference lib="dom" />
/** Prints the CPU seconds that all of Chromium's processes spend on a zoom step of a report. */

import { toFileUrl } from "@std/path";
import { launchBrowser } from "../../report/browser.ts";

/** From the whole run to 1/256 of it, and back. */
const KEYS = "++++++++--------", ROUNDS = 4;

const browser = await launchBrowser(), session = await browser.newBrowserCDPSession();
const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
await page.goto(toFileUrl(Deno.realPathSync(Deno.args[0]!)).href);
await page.waitForSelector("footer");

async function cpuSeconds(): Promise<number> {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** Presses each key in the first chart, and waits until it is drawn. */
function press(keys: string): Promise<void> {
  return page.locator(".plot").first().evaluate(async (chart, keys) => {
    chart.scrollIntoView({ block: "center" });
    for (const key of keys) {
      chart.dispatchEvent(new KeyboardEvent("keydown", { key }));
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    }
  }, keys);
}

await press(KEYS);
const before = await cpuSeconds();
await press(KEYS.repeat(ROUNDS));
console.log((await cpuSeconds() - before) / (KEYS.length * ROUNDS));
await browser.close();
