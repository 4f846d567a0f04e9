/** Timelines in the page. */

import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertMatch,
  assertStringIncludes,
} from "@std/assert";
import { run } from "../../support/process.ts";
import { enter, hover, press, prony, rowsIn, savedRows, tableOf, withReport } from "../browser.ts";
import { secondsIn } from "../support.ts";

const TIMELINE = "Ranks over time";

export async function replayIsDrawn(browser, folder) {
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
      await page.locator(".remarks").first().textContent(),
      "1,000 messages in view, 400",
    );
    // Six halvings leave 15.625 ranks in view from 492.1875: 492 to 507, who send and receive 17.
    await press(page, TIMELINE, "]]]]]]");
    const state = await hover(page, TIMELINE, [0.1, 0.53]);
    assertEquals([state["Rank"], state["State"]], ["rank-500", "compute"]);
    assertEquals(await page.locator(".remarks").first().textContent(), "17 messages in view.");
    await press(page, "Messages:", "++++++]]]]]]");
    const cell = await hover(page, "Messages:", [0.6, 0.53]);
    assertEquals([cell["From"], cell["To"], cell["Messages"]], ["rank-500", "rank-501", "1"]);
  });
}

export async function simGridsTimelineIsDrawn(browser, folder) {
  const words = [
    "-np",
    "4",
    "-platform",
    "flat.xml",
    "-trace",
    "--cfg=tracing/smpi/display-sizes:yes",
    "-trace-file",
    "sg.paje",
    "./ring",
  ];
  for (const command of [["smpicc", "ring.c", "-o", "ring"], ["smpirun", ...words]]) {
    assertEquals((await run(command, { cwd: folder.path })).status, 0);
  }
  const ends = folder.read("sg.paje").match(/^16 /gm).length;
  await withReport(browser, folder, ["sg.paje"], async (page) => {
    const figures = await tableOf(page, "figures");
    assertEquals([figures["Ranks"], figures["Messages"]], [["4"], [`${ends}`]]);
    assert("PMPI_Allreduce" in await tableOf(page, "states"));
    assertMatch((await press(page, TIMELINE, "m"))["Size"], /^[\d,]+ B$/);
  });
}

export async function messagesAndWaitsAreExact(browser, folder) {
  // A core does 1e10 flops a second. Rank 2 comes to the barrier a microsecond before rank 1.
  const lines = [
    "0 compute 1e10",
    "0 send 1 0 12345",
    "0 compute 2e10",
    "1 compute 10000",
    "1 recv 0 0 12345",
  ];
  folder.write(
    "three.trace",
    [...lines, "0 barrier", "1 barrier", "2 barrier", "3 compute 1e5", "3 barrier"].join("\n"),
  );
  const { ranks } = JSON.parse(
    await prony(
      folder,
      "replay",
      "-p",
      "flat.xml",
      "--json",
      "--paje",
      "three.paje",
      "three.trace",
    ),
  );
  await withReport(browser, folder, ["three.paje"], async (page) => {
    const rowOf = (
      { rank, waiting, computing },
    ) => [`rank-${rank}`, `${waiting.toFixed(9)} s`, `${computing.toFixed(9)} s`];
    assertEquals(
      await rowsIn(page, "ranks"),
      ranks.toSorted((a, b) => b.waiting - a.waiting).map(rowOf),
    );
    await page.getByRole("button", { name: /^Rank/ }).click();
    assertEquals(await rowsIn(page, "ranks"), ranks.map(rowOf));

    const row = (await savedRows(page, TIMELINE)).find(({ kind }) => kind === "message");
    assertEquals([row.rank, row.receiver, row.bytes, row.start_time], [
      "rank-0",
      "rank-1",
      "12345",
      "1",
    ]);
    // The arrow goes from the middle of the first row to that of the second.
    const arrow = await hover(page, TIMELINE, [1 / 3, 0.25]);
    assertEquals([arrow["Sender"], arrow["Receiver"], arrow["Size"], arrow["Sent"]], [
      "rank-0",
      "rank-1",
      "12,345 B",
      "1 s",
    ]);
    assertAlmostEquals(parseFloat(arrow["Received"]), +row.end_time, 1e-6);
    assertEquals(await press(page, TIMELINE, "m"), arrow);

    const receiveEnd = async () => (await hover(page, TIMELINE, [0.01, 0.4]))["To"];
    assertEquals(await receiveEnd(), `${+(+row.end_time).toFixed(4)} s`);
    await enter(page, "From", "500 ms");
    await enter(page, "To", "500.1 ms");
    assertEquals(await receiveEnd(), `${+(+row.end_time).toFixed(8)} s`);
  });
}
