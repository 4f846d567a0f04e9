/** What holds for every chart: the keys, the tooltip and narrow windows. */

import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import {
  enter,
  field,
  GANTT,
  hover,
  NARROW,
  nextFrame,
  press,
  prony,
  tooltip,
  withReport,
} from "../browser.ts";
import { REPLICATED, writeSite } from "../support.ts";

export async function keysReachEveryDetail(browser, folder) {
  writeSite(folder);
  folder.write("seeds/results.csv", REPLICATED);
  await prony(folder, "replay", "-p", "flat.xml", "--paje", "halo.paje", "halo.trace");
  await withReport(browser, folder, ["site", "halo.paje", "seeds"], async (page) => {
    assertStringIncludes(await page.locator(".help").innerText(), "NP next and previous item");
    assertEquals(
      (await press(page, GANTT, "?"))["N P"],
      "next and previous item (with Shift, further)",
    );
    const visited = [];
    for (const key of "nnnnp") visited.push((await press(page, GANTT, key))["Job"]);
    assertEquals(visited, ["a", "b", "c", "a", "c"]);
    assertEquals(await press(page, GANTT, ["Escape"]), {});
    for (const plot of await page.locator(".plot").all()) {
      await plot.press("n");
      assert(await page.locator("#tooltip").isVisible(), await plot.getAttribute("aria-label"));
    }

    // The pointer stays at day 5, then at day 37.25 as the middle half is shown, then at day 2.5.
    assertEquals((await hover(page, GANTT, [5 / 139, 0.1]))["Job"], "a");
    assertEquals((await press(page, GANTT, "+"))["Job"], "b");
    assertEquals((await press(page, GANTT, ["ArrowLeft", "ArrowLeft"]))["Job"], "a");
    // A picked job keeps its details until it leaves the view.
    assertEquals((await press(page, GANTT, "n"))["Job"], "a");
    assertEquals((await press(page, GANTT, "+"))["Job"], "a");
    assertEquals(await press(page, GANTT, ["ArrowRight", "ArrowRight"]), {});
  });
}

export async function focusIsNeverCovered(browser, folder) {
  writeSite(folder);
  await withReport(browser, folder, ["site"], async (page) => {
    for (const width of [1280, 760, 375]) {
      await page.setViewportSize({ width, height: 600 });
      await page.getByRole("button", { name: "Job", exact: true }).focus();
      // Back through four charts over time and their buttons, to the Gantt chart.
      for (let count = 0; count < 17; count++) {
        await page.keyboard.press("Shift+Tab");
        if (count % 4 > 0) continue;
        await nextFrame(page);
        const [bar, focused] = [
          await page.locator(".sticky").boundingBox(),
          await page.locator(".plot:focus").boundingBox(),
        ];
        assert(focused.y >= Math.max(0, bar.y + bar.height), `${width} px, ${count} keys`);
      }
    }
  });
}

/** The texts that leave their box or the window, or lie over another of their axis. */
function faultsOfLayout(page) {
  return page.locator("body").evaluate((body) => {
    const all = (selector, parent = body) => [...parent.querySelectorAll(selector)];
    const box = (it) => it.getBoundingClientRect(), { clientWidth } = body.parentNode;
    const isOutside = (it) =>
      box(it).width > 0 && (box(it).left < 0 || box(it).right > clientWidth);
    const isCut = (it) => it.scrollWidth > it.clientWidth;
    const leavesPicture = (it) => {
      const { left, right } = box(it.closest(".plot"));
      return box(it).width > 0 && (box(it).left < left - 1 || box(it).right > right + 1);
    };
    const overlap = (a, b) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const overlapping = all(".axis, .legend").flatMap((group) =>
      all("text", group).filter((it, at, texts) =>
        texts.slice(0, at).some((other) => overlap(box(it), box(other)))
      )
    );
    return [
      ...all("h1, h3, th, td, button, select, input, #tooltip").filter(isOutside),
      ...all("input, td, dd, .scroller, main").filter(isCut),
      ...all(".plot text").filter(leavesPicture),
      ...overlapping,
    ].map((it) => `${it.tagName} ${it.value ?? it.textContent.slice(0, 80)}`);
  });
}

export async function narrowWindowCutsNothing(browser, folder) {
  const names = [
    "a_run_with_a_very_long_name".repeat(4),
    "results/of/the/second/week/".repeat(3) + "x",
  ];
  for (const name of names) writeSite(folder, name);
  folder.write("seeds/results.csv", REPLICATED);
  await prony(folder, "replay", "-p", "flat.xml", "--paje", "halo.paje", "halo.trace");
  await withReport(browser, folder, [...names, "halo.paje", "seeds"], async (page) => {
    assertEquals(await faultsOfLayout(page), []);
    for (const [title, point] of [[GANTT, [0.3, 0.1]], ["Utilisation", [0.9, 0.5]]]) {
      assert(Object.keys(await hover(page, title, point)).length > 2);
      const { y, height } = await page.locator("#tooltip").boundingBox();
      assert(y >= 0 && y + height <= NARROW.viewport.height);
      assertEquals(await faultsOfLayout(page), []);
    }
    await enter(page, "From", "135 d 23 h 59 min 59.125 s");
    await enter(page, "To", "135 d 23 h 59 min 59.135 s");
    for (const dates of ["calendar", "elapsed"]) {
      await field(page, "Dates").selectOption(dates);
      await press(page, GANTT, "n");
      assertEquals((await tooltip(page))["Job"], "c");
      assertEquals(await faultsOfLayout(page), []);
    }
    await page.setViewportSize({ width: 1280, height: 900 });
    await nextFrame(page);
    assertEquals(await faultsOfLayout(page), []);
  }, NARROW);
}
