/** Taking a view away: on paper, as files and by its address. */

import { assert, assertAlmostEquals, assertEquals, assertStringIncludes } from "@std/assert";
import { run } from "../../support/process.ts";
import {
  chart,
  enter,
  field,
  GANTT,
  press,
  prony,
  rowsIn,
  save,
  savedRows,
  shownTime,
  withReport,
} from "../browser.ts";
import { JOBS_HEADER, REPLICATED, writeSite } from "../support.ts";

const DARK = { colorScheme: "dark" };
/** Of jobs that waited for under 10 s, and for a day or more. */
const NO_WAIT = [0x4b, 0x4b, 0x9b], LONG_WAIT = [0xf0, 0xd0, 0x28];

/** The first page of a PDF, as rows of pixels. */
async function firstPage(folder, name) {
  const { status } = await run(["pdftoppm", "-r", "100", "-singlefile", name, "page"], {
    cwd: folder.path,
  });
  assertEquals(status, 0);
  const bytes = Deno.readFileSync(folder.file("page.ppm"));
  const [header, width, height] = /^P6\s(\d+) (\d+)\s255\s/.exec(
    String.fromCharCode(...bytes.subarray(0, 20)),
  );
  const pixelAt = (at) => [...bytes.subarray(header.length + 3 * at, header.length + 3 * at + 3)];
  return Array.from(
    { length: +height },
    (_, y) => Array.from({ length: +width }, (_, x) => pixelAt(y * width + x)),
  );
}

export async function chartsFitThePrintedPage(browser, folder) {
  writeSite(folder);
  await withReport(browser, folder, ["site"], async (page) => {
    await press(page, GANTT, "n");
    await page.pdf({
      path: folder.file("site.pdf"),
      format: "A4",
      printBackground: true,
      pageRanges: "1",
    });
    const rows = await firstPage(folder, "site.pdf"), { length: width } = rows[0];
    const is = (colour) => (pixel) => pixel.every((it, at) => Math.abs(it - colour[at]) < 3);
    const countOf = (colour) => (row) => row.filter(is(colour)).length;
    // Job a begins the axis, b lasts for 50 of its 139 days, and c ends it. The legend is smaller.
    const top = rows.find((row) => countOf(LONG_WAIT)(row) > 100);
    const left = top.findIndex(is(NO_WAIT));
    const right = Math.max(...rows.map((row) => row.findLastIndex(is(LONG_WAIT))));
    assert(right > 0.95 * width && right < width - 5, `the chart ends at ${right} of ${width}`);
    assertAlmostEquals(countOf(LONG_WAIT)(top) / (right - left), 50 / 139, 0.01);
    assertEquals(rows[2][2], [255, 255, 255]);
    assert(rows.slice(0, 80).flat().some(is([0x1b, 0x1f, 0x24])), "the title is dark");
    const { stdout } = await run(["pdftotext", "site.pdf", "-"], { cwd: folder.path });
    assertStringIncludes(stdout, "1 Jul");
    assertEquals(stdout.match(/Zoom in|Find job|SVG|Submitted/), null);
    assertEquals(await chart(page, GANTT).locator("canvas").count(), 1);
  }, DARK);
}

/** What a browser makes of a saved picture. */
function inspect(page, svg, png) {
  return page.evaluate(async ([svg, png]) => {
    const parsed = new globalThis.DOMParser().parseFromString(svg, "image/svg+xml");
    const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, 90);
    return {
      tags: [...new Set([...parsed.querySelectorAll("*")].map(({ tagName }) => tagName))],
      texts: [...parsed.querySelectorAll("text")].map(({ textContent }) => textContent),
      corner: [...data.subarray(0, 4)],
      darkestOfTitle: data.reduce((least, it) => Math.min(least, it)),
      dots: image.width / parsed.documentElement.getAttribute("width"),
    };
  }, [svg, png.toBase64()]);
}

export async function everyChartIsSaved(browser, folder) {
  const name = "=1+<b>&\u0007", prefix = "@<a>";
  folder.write(
    `${prefix}_jobs.csv`,
    `${JOBS_HEADER}${name},w0,0,-1,COMPLETED_FAILED,0.1,40.3,0-2 4\n`,
  );
  folder.write("saved/results.csv", "run,--x,status,wall_seconds\n1,=cmd(),ok,2\n2,<i>,ok,3\n");
  folder.write("two.trace", "0 send 1 0 8\n1 recv 0 0 8\n");
  await prony(folder, "replay", "-p", "flat.xml", "--paje", "two.paje", "two.trace");
  await withReport(browser, folder, [prefix, "saved", "two.paje"], async (page) => {
    assertEquals(
      await page.getByRole("button", { name: "SVG" }).count(),
      await page.locator(".plot").count(),
    );
    const texts = {
      [GANTT]: [
        `Jobs on hosts: ${prefix}`,
        "wait < 10 s",
        "host",
        "simulated time",
        "20 s",
        "=1+<b>&\\u0007",
      ],
      "Jobs in the queue": ["Jobs in the queue", prefix, "jobs", "simulated time"],
      "Ranks over time": ["recv", "rank-1", "1 message in view."],
      "wall_seconds": ["wall_seconds", "--x", "=cmd()", "<i>"],
    };
    for (const [title, expected] of Object.entries(texts)) {
      const [svg, png] = [await save(page, title, "SVG"), await save(page, title, "PNG")];
      const seen = await inspect(page, svg.text, png.bytes);
      assertEquals(expected.filter((text) => !seen.texts.includes(text)), [], title);
      assertEquals(
        seen.tags.filter((tag) => !/^(svg|title|rect|g|text|tspan|path)$/.test(tag)),
        [],
      );
      assertEquals([seen.corner, seen.darkestOfTitle, seen.dots], [[255, 255, 255, 255], 0x11, 3]);
    }
    const table = await save(page, GANTT, "CSV");
    assertEquals(table.name, "Jobs-on-hosts-a.csv");
    assertEquals(table.text.split("\n")[1], "'=1+<b>&\\u0007,failed,0-2 4,0,0.1,40.3,0.1,");
    assertEquals(Object.keys((await savedRows(page, "Jobs in the queue"))[0]), ["time", "'@<a>"]);
    assertEquals((await savedRows(page, "wall_seconds")).map((row) => row["'--x"]), [
      "'=cmd()",
      "<i>",
    ]);
  }, DARK);
}

export async function addressHoldsTheView(browser, folder) {
  writeSite(folder);
  folder.write("seeds/results.csv", REPLICATED);
  await withReport(browser, folder, ["site", "seeds"], async (page) => {
    assertStringIncludes(
      await enter(page, "From", "soon"),
      "Write a date such as 2026-03-01 00:00",
    );
    assertStringIncludes(await enter(page, "From", "2027-01-01"), "The results go from 2026-03-01");
    await enter(page, "Find job", "b");
    assertEquals([await enter(page, "From", "2026-04-01"), await enter(page, "To", "40 d 6 h")], [
      "",
      "",
    ]);
    const choices = {
      "Colour by": "outcome",
      "Against": "--scheduler",
      "--hosts": "16",
      "Scale": "logarithmic",
    };
    for (const [label, option] of Object.entries(choices)) {
      await field(page, label).selectOption(option);
    }
    await page.getByRole("button", { name: "Job", exact: true }).click();
    await press(page, GANTT, "]");
    // 1 April begins 31 days less an hour after 1 March.
    await page.waitForURL(/batch\.time=2674800\.\.3477600.*batch\.hosts=1\.\.3/);

    await page.reload();
    await page.waitForSelector("footer");
    assertEquals(await shownTime(page), "2026-04-01 00:00 to 2026-04-10 07:00");
    for (const [label, option] of Object.entries({ ...choices, "Find job": "b" })) {
      assertEquals(await field(page, label).inputValue(), option);
    }
    assertEquals(await page.locator(".jobs [aria-sort=ascending]").textContent(), "Job");
    assertEquals((await rowsIn(page, "jobs")).map(([id]) => id), ["b"]);

    // A pasted address is obeyed, as far as it makes sense.
    const reloaded = page.waitForEvent("load");
    await page.evaluate('location.hash = "batch.time=x..&batch.colour=none&batch.dates=elapsed"');
    await reloaded;
    await page.waitForSelector("footer");
    assertEquals([await shownTime(page), await field(page, "Colour by").inputValue()], [
      "0 s to 139 d",
      "wait",
    ]);
  });
}
