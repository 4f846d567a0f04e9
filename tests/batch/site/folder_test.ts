import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/mod.ts";
import { RecordedSite } from "../../../lib/batch/site/recorded_site.ts";
import { inProject } from "../../support/prony.ts";
import { MONDAY, readSite, sacct, simulate, TWO_NODES } from "./support.ts";

const manifest = (fields) => JSON.stringify({ format: "prony-site", version: 1, ...fields });

Deno.test("a folder of version 1 opens whole", () => {
  const { site, workloads: [{ jobs }] } = new RecordedSite(
    inProject("fixtures/site-1"),
    { scheduler: "slurm" },
    () => {},
  );
  assertEquals(jobs.map(({ shortId }) => shortId), ["2", "3", "4_1", "4_2", "5", "6"]);
  assertEquals([jobs[1].submission.dependency, jobs[2].submission.arrayLimit], ["afterok:2", 1]);
  assertEquals(site.partitions.map(({ nodes }) => nodes), [[1], [0, 1], [0, 1]]);
  assertEquals(site.qos.map(({ limits }) => limits.maxJobsPerUser), [undefined, 2]);
  assertEquals(site.associations.filter((it) => it.initialUsage > 0).length, 4);
  assertEquals([site.reservations[0].users, site.outages[0].node], [["user1"], 1]);
});

Deno.test("a folder of a later version is refused", () => {
  assertThrows(
    () => readSite({ "site.json": manifest({ version: 2 }) }),
    InputError,
    "upgrade prony",
  );
});

Deno.test("associations form a tree in any order, which the log's users complete", () => {
  const { site } = readSite({
    "slurm.conf": `${TWO_NODES}PriorityDecayHalfLife=1`,
    "site.json": manifest({ since: MONDAY + 60 }),
    "associations.txt":
      "Account|User|Par Name|Share|GrpTRES\nlab|ann||parent|\nlab||uni|2|mem=1G\n",
    "usage.txt": "Account|User|RawUsage\nlab||999\nlab|ann|10\nlab|bob|5\n",
    "sacct.txt": sacct({ User: "ann", Account: "" }, { User: "cy", Account: "gone" }),
  });
  const nameOf = (at) => site.associations[at]?.user ?? site.associations[at]?.account;
  // The usage is that of one half-life later, so it starts twice as high.
  assertEquals(
    site.associations.map((it, at) => [nameOf(at), nameOf(it.parent), it.shares, it.initialUsage]),
    [
      ["root", undefined, 1, 30],
      ["uni", "root", 1, 30],
      ["lab", "uni", 2, 30],
      ["ann", "lab", "parent", 20],
      ["bob", "lab", 1, 10],
      ["gone", "root", 1, 0],
      ["cy", "gone", 1, 0],
    ],
  );
  assertEquals(site.associations[2].limits.grpTres, new Map([["mem", 1024]]));
});

Deno.test("a reservation recurs on its days, and only a node out of service has an outage", () => {
  const { site } = readSite({
    "reservations.txt":
      "ReservationName=r StartTime=2026-03-01T08:00:00 EndTime=2026-03-01T09:00:00\n" +
      "   Nodes=n[2-9] Flags=WEEKEND Users=-ann Comment=a Nodes=n1\n",
    "events.txt": `NodeName|TimeStart|TimeEnd|State\nn1|${MONDAY - 5}|${MONDAY + 3}|DOWN*\n` +
      `n1|${MONDAY}|Unknown|IDLE+POWERED_DOWN\nn2|${MONDAY + 4}|Unknown|IDLE+DRAIN\n`,
  });
  const days = site.reservations.map(({ start }) => (start - 8 * 3600) / 86_400);
  assertEquals(days, [5, 6, 12, 13, 19, 20, 26, 27]);
  assertEquals([site.reservations[0].nodes, site.reservations[0].users], [[1], []]);
  assertEquals(site.outages, [{ node: 0, start: 0, end: 3 }, { node: 1, start: 4, end: 10 }]);
});

Deno.test("the calendar follows the site's clock through its changes", async () => {
  const { tables } = await simulate(
    { "site.json": manifest({ timeZone: "Europe/Paris" }) },
    { maintenance: ["2026-03-30/+1:00:00/n2"] },
  );
  // Summer time begins on day 27 at 01:00 UTC, and midnight of day 28 is then 22:00 UTC.
  assertEquals(tables["calendar.csv"].split("\n").slice(0, 3), [
    "time,date",
    "0.000000,2026-03-02T01:00:00",
    `${27 * 86_400 + 3600}.000000,2026-03-29T03:00:00`,
  ]);
  const start = 28 * 86_400 - 7200;
  assertEquals(
    tables["outages.csv"].split("\n")[1],
    `${start}.000000,${start + 3600}.000000,1,maintenance`,
  );
});

Deno.test("a site's outage is written only by the run that it takes place in", async () => {
  const files = {
    "events.txt": `NodeName|TimeStart|TimeEnd|State\nn1|${MONDAY}|${MONDAY + 3}|DOWN\n`,
  };
  const outagesUnder = async (scheduler) =>
    (await simulate(files, { scheduler })).tables["outages.csv"];
  assertEquals((await outagesUnder("slurm")).split("\n")[1], "0.000000,3.000000,0,drained");
  assertEquals(await outagesUnder("easy"), undefined);
});
