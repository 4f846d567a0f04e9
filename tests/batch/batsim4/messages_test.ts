import { assertAlmostEquals, assertEquals } from "@std/assert";
import { execute, job, Scene } from "../control/support.ts";

/** All traffic between two hosts crosses one link, and the master's own messages take 1e-10 s. */
const oneLink = (bandwidth, latency) =>
  `<platform version="4.1"><zone id="z" routing="Full">
    <host id="n0" speed="1f"/><host id="n1" speed="1f"/><host id="n2" speed="1f"/>
    <host id="n3" speed="1f"/><host id="master_host" speed="1f"/>
    <link id="bus" bandwidth="${bandwidth}" latency="${latency}"/>
    <route src="n0" dst="n1"><link_ctn id="bus"/></route>
    <route src="n2" dst="n3"><link_ctn id="bus"/></route>
    <route src="n0" dst="master_host"><link_ctn id="bus"/></route>
    <route src="n2" dst="master_host"><link_ctn id="bus"/></route>
  </zone></platform>`;

const sending = (bytes) => ({ type: "parallel", cpu: [0, 0], com: [0, bytes, 0, 0] });
const SIDE_BY_SIDE = { "submitted a": execute("a", "0-1"), "submitted b": execute("b", "2-3") };

Deno.test("a control message shares its links with the tasks", () => {
  // a ends at 10. Its byte gets half of 1 B/s, so it takes 2 s and costs b 1 s.
  const scene = new Scene({
    platform: oneLink("1Bps", "0s"),
    jobs: [job("a", 0, { res: 2 }), job("b", 0, { res: 2, profile: "long" })],
    profiles: { long: sending(100) },
  }, SIDE_BY_SIDE).run();
  assertEquals(scene.requests.at(-3), "12: completed a");
  assertEquals(scene.schedule, ["a SUCCESSFULLY 0 10", "b SUCCESSFULLY 0 101"]);
});

Deno.test("the TCP window bounds a control message", () => {
  // A window of 4,194,304 bytes for each round trip of 2,000 s gives a byte 0.000477 s.
  const scene = new Scene(
    { platform: oneLink("1GBps", "1000s"), jobs: [job("a", 0, { res: 2 })] },
    SIDE_BY_SIDE,
  ).run();
  assertEquals(scene.requests.at(-2), "1010.000477: completed a");
});

Deno.test("a task that is past its walltime runs on until its job's end is known", () => {
  // From 2, when their latency is over, both get 500 B/s. a stops at 10, which is known at 12.003.
  // b has then sent 5,001 bytes, and takes 4.999 s for the rest.
  const scene = new Scene({
    platform: oneLink("1000Bps", "2s"),
    jobs: [
      job("a", 0, { res: 2, profile: "long", walltime: 10 }),
      job("b", 0, { res: 2, profile: "long" }),
    ],
    profiles: { long: sending(10_000) },
  }, SIDE_BY_SIDE).run();
  assertEquals(scene.schedule[0], "a WALLTIME_REACHED 0 10");
  assertAlmostEquals(scene.closed[1].finishDate, 17.002, 1e-6);
});

Deno.test("a job waits for its message to arrive, and its walltime does not count that", () => {
  // The message takes 3 s, and the two sleeps 2 s and 10 s of the 13 s.
  const scene = new Scene({
    platform: oneLink("1GBps", "3s"),
    jobs: [job("a", 0, { res: 2, profile: "both", walltime: 13 })],
    profiles: {
      say: { type: "send", msg: {}, sleeptime: 2 },
      both: { type: "composed", seq: ["say", "ten"] },
    },
  }, SIDE_BY_SIDE).run();
  assertEquals(scene.schedule, ["a SUCCESSFULLY 0 15.000001"]);
});
