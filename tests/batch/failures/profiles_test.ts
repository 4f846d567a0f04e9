import { assertEquals, assertRejects } from "@std/assert";
import { InputError, VerdictError } from "../../../lib/mod.ts";
import { profileTags, route } from "../../platform/support.ts";
import { delay, each } from "../execution/support.ts";
import { simulate } from "./support.ts";

/** Hosts a and b of 1 flop/s, and s. Only the link l, of 1 kB/s between a and b, takes any time. */
function platformWith(...profiles) {
  const hosts = ["a", "b", "s", "master_host"];
  return `<platform version="4.1"><zone id="z" routing="Full">
    ${hosts.map((id) => `<host id="${id}" speed="1"/>`).join("")}
    <link id="l" bandwidth="1000" latency="0"/><link id="io" bandwidth="1000" latency="0"/>
    <link id="control" bandwidth="1GBps" latency="0"/>
    ${route("a b", "l")}${route("a s", "io")}${route("a master_host", "control")}
    ${profileTags(profiles)}</zone></platform>`;
}

const run = (p, profiles, options) =>
  simulate({
    platform: platformWith(...profiles),
    addRoleToHosts: ["s:storage"],
    jobs: [{ res: 2 }],
    profiles: { p },
    ...options,
  });

Deno.test("a task goes at the pace of its slowest host, and a delay at its own", async () => {
  const profiles = ["SPEED a 2 0.5,5 0,7 1,PERIODICITY 10", "SPEED b 0 2"];
  assertEquals((await run(each(651, 0), profiles)).rows, ["1 SUCCESSFULLY 0 0 1001"]);
  assertEquals((await run(delay(651), profiles)).rows, ["1 SUCCESSFULLY 0 0 651"]);
});

Deno.test("a task's traffic follows the bandwidth, the latency and the window", async () => {
  const finishOf = async (profile, sgCfg) =>
    (await run(each(0, 5000), [profile], { sgCfg, jobs: [{ res: 2, subtime: 1 }] })).rows[0];
  assertEquals(await finishOf("BANDWIDTH l 3 4000"), "1 SUCCESSFULLY 1 1 5");
  assertEquals(await finishOf("LATENCY l 0.5 3"), "1 SUCCESSFULLY 1 1 14");
  // Half is left at 6 s, and each way then sends 1000 / (2 * 2) bytes per second.
  assertEquals(
    await finishOf("LATENCY l 6 2", ["network/TCP-gamma:1000"]),
    "1 SUCCESSFULLY 1 1 16",
  );
});

Deno.test("control messages follow their links too", async () => {
  const jobs = [{ res: 2 }, { res: 2 }, { res: 2 }];
  const { rows } = await run(delay(10), ["LATENCY control 15 2"], { jobs });
  assertEquals(rows.map((row) => row.split(" ")[3]), ["0", "10", "22"]);
});

Deno.test("a host's state profile fails its jobs, and the run waits for its return", async () => {
  const { rows, outages } = await run(delay(10), ["HOST_AVAIL b 0 0,1 1,4 0,7 1,PERIODICITY 50"], {
    requeue: true,
  });
  assertEquals(rows, ["1 REQUEUED 0 1 4", "1#1 SUCCESSFULLY 4 7 17"]);
  assertEquals(outages, ["0,1,1,failure", "4,7,1,failure"]);
});

Deno.test("a link fails the jobs that send over it, which are requeued once it is back", async () => {
  const profiles = ["LINK_AVAIL l 4 0,7 1"], requeue = true;
  assertEquals((await run(each(10, 0), profiles)).rows, ["1 SUCCESSFULLY 0 0 10"]);
  const { rows, failures } = await run(each(10, 1), profiles, { requeue });
  assertEquals(rows, ["1 REQUEUED 0 0 4", "1#1 SUCCESSFULLY 7 7 17"]);
  assertEquals([failures.hostFailures, failures.lostHostSeconds.toFixed(6)], [0, "8.000000"]);
  const late = await run(each(10, 1), profiles, { requeue, jobs: [{ res: 2, subtime: 5 }] });
  assertEquals(late.rows, ["1 REQUEUED 5 5 5", "1#1 SUCCESSFULLY 7 7 17"]);
});

Deno.test("a storage host fails the jobs that use it, before or after their start", async () => {
  const reading = { type: "parallel_homogeneous_pfs", bytes_to_read: 1e4, bytes_to_write: 0 };
  for (const [subtime, first] of [[0, "1 REQUEUED 0 0 4"], [5, "1 REQUEUED 5 5 5"]]) {
    const options = { requeue: true, jobs: [{ subtime }] };
    const { rows } = await run(reading, ["HOST_AVAIL s 4 0,7 1"], options);
    assertEquals(rows, [first, "1#1 SUCCESSFULLY 7 7 17"]);
  }
});

Deno.test("what never comes back stalls the run, whatever other profiles go on", async () => {
  await assertRejects(
    () => run(each(10, 1), ["LINK_AVAIL l 4 0", "SPEED a 1 1,PERIODICITY 1"], { requeue: true }),
    VerdictError,
    'job w0!1 is requeued once link "l" is back',
  );
});

Deno.test("the master host cannot fail", async () => {
  await assertRejects(
    () => run(delay(1), ["HOST_AVAIL master_host 4 0"]),
    InputError,
    'Cannot take down "master_host"',
  );
});
