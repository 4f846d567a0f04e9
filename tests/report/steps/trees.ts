/** Merged stacks and crashes in the page. */

import { assertEquals, assertStringIncludes } from "@std/assert";
import { StackScene } from "../../inspect/stacks/scene.ts";
import { waitUntil } from "../../support/process.ts";
import { runProny } from "../../support/prony.ts";
import { press, prony, savedRows, withPage } from "../browser.ts";

export async function crashesAreDrawn(browser, folder) {
  const report = (pid, name) =>
    `prony:${pid} terminated with signal 11 at PC=0x10 SP=0x7f0. Backtrace:\n` +
    `  #0 ${name} at a.ts:1\n  #1 main at a.ts:9\n` +
    `cause: SIGSEGV\ntime: ${pid}.000\nformat: 1\nhost: n${pid}\n` +
    "last events:\n  event 1 at 0 s: start\n" +
    "rerun: this command brakes just before that event\n  prony batch\n";
  ["<img src=x>", "step", "step"].forEach((name, at) =>
    folder.write(`logs/prony-${at + 1},n${at + 1}.btr`, report(at + 1, name))
  );
  assertStringIncludes(
    await prony(folder, "crashes", "logs", "--html", "crashes.html"),
    "2 groups in 3 files",
  );
  await withPage(browser, folder.file("crashes.html"), async (page) => {
    const rows = await savedRows(page, "Crashes: 2 groups in 3 files");
    assertEquals(rows.filter(({ depth }) => depth > 0).map((row) => Object.values(row).join()), [
      "1,main at a.ts:9,2,,n[2-3]",
      "2,step at a.ts:1,2,,n[2-3]",
      "1,main at a.ts:9,1,,n1",
      "2,<img src=x> at a.ts:1,1,,n1",
    ]);
    assertEquals((await press(page, "Crashes:", "p"))["Frame"], "<img src=x> at a.ts:1");
    assertStringIncludes(await page.locator(".branch").last().innerText(), "Earliest of all");
    assertEquals(await page.locator("img").count(), 0);
  });
  const input = "logs/prony-1,n1.btr";
  const { status, stderr } = await runProny(["crashes", "logs", "--html", input], {
    cwd: folder.path,
  });
  assertEquals([status, folder.read(input)], [2, report(1, "<img src=x>")], stderr);
}

export async function stacksAreDrawn(browser) {
  using scene = new StackScene();
  await using _first = scene.exec(["--", "sleep", "600"], { PMI_RANK: "0" });
  await using _second = scene.exec(["--", "sleep", "600"], { PMI_RANK: "1" });
  await waitUntil(async () => {
    const { stdout } = await scene.prony("stack", "--all", "--html", "stacks.html");
    return stdout.includes("sleep  [2: ranks 0-1]");
  });
  await withPage(browser, scene.file("stacks.html"), async (page) => {
    const { Frame, Processes, Ranks } = await press(page, "Stacks of 2 processes", "n");
    assertEquals([Frame, Processes, Ranks], ["sleep", "2", "0-1"]);
  });
}
