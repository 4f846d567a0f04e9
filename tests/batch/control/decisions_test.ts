import { assertAlmostEquals, assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { delay, each } from "../execution/support.ts";
import { callLater, changeState, execute, job, kill, Scene, setPstate } from "./support.ts";

const withoutPreamble = ({ requests }) =>
  requests.slice(2).filter((line) => line !== "0: no-more-jobs");

Deno.test("a job killed as it starts frees its hosts for the next decision", () => {
  const scene = new Scene(
    { jobs: [job("a", 0, { profile: "task" }), job("b")], profiles: { task: each(1e10, 0) } },
    { "submitted b": [execute("a", "0"), kill("a"), execute("b", "0")] },
  ).run();
  assertEquals(scene.schedule, ["a KILLED 0 0", "b SUCCESSFULLY 0 10"]);
  assertEquals(scene.requests[2], "0: no-more-jobs, completed a KILLED, killed a");
  const [, , , , completed, killed] = scene.events;
  assertEquals([completed.returnCode, killed.jobs[0].progress.fraction], [-2, 0]);
});

Deno.test("a kill that comes as the job ends, or after, changes nothing", () => {
  const jobs = [job("a")], start = execute("a", "0");
  const atTheEnd = new Scene({ jobs }, { "submitted a": [start, { ...kill("a"), date: 10 }] })
    .run();
  assertEquals(atTheEnd.requests[2], "10: no-more-jobs@0, completed a, killed a?");
  const after = new Scene({ jobs }, { "submitted a": start, "completed a": kill("a") }).run();
  assertEquals(withoutPreamble(after), ["10: completed a", "10: killed a?", "10: ends"]);
  for (const scene of [atTheEnd, after]) assertEquals(scene.schedule, ["a SUCCESSFULLY 0 10"]);
});

Deno.test("a job is killed once, however often it is named", () => {
  const scene = new Scene({ jobs: [job("a"), job("b")] }, {
    "submitted b": [execute("a", "0"), execute("b", "1"), callLater(4)],
    "wake-up": [kill("b", "b"), kill("b"), kill("a", "b")],
    "killed a": kill("a"),
  }).run();
  assertEquals(withoutPreamble(scene), [
    "4: wake-up",
    "4: completed b KILLED, killed b, completed a KILLED, killed a",
    "4: ends",
  ]);
  assertEquals(scene.events.at(-2).jobs[0].progress, { profileName: "ten", fraction: 0.4 });
});

Deno.test("hosts go to sleep and wake up through their transitions", () => {
  // Hosts 0 and 1: 10 s down at 100 W, asleep at 10 W until 50, 100 s up at 125 W.
  // Hosts 2 and 3 idle at 100 W. By 150: 2 * (1000 + 400 + 12500) + 2 * 15000 = 57800 J.
  const answers = [setPstate("0-1", 1), callLater(50), setPstate("0-1", 0), {
    type: "query-energy",
  }];
  const scene = new Scene({ rules: { energy: true } }, () => answers.shift()).run();
  assertEquals(scene.requests, [
    "0: begins",
    "10: pstate-changed 0-1",
    "50: wake-up",
    "150: pstate-changed 0-1",
    "150: energy 57800",
    "150: ends",
  ]);
  assertEquals(scene.hostRows, [
    [0, 0, 0, 2, 2, 0],
    [10, 2, 0, 0, 2, 0],
    [50, 0, 2, 0, 2, 0],
    [150, 0, 0, 0, 4, 0],
  ]);
});

const oneHost = (attributes, properties) =>
  `<platform version="4.1"><zone id="z" routing="Full"><host id="master_host" speed="1f"/>
    <host id="n" ${attributes}>${
    Object.entries(properties).map(([id, value]) => `<prop id="${id}" value="${value}"/>`).join("")
  }</host></zone></platform>`;

Deno.test("a change of speed is immediate, and reaches the running job", () => {
  // 4 s at 10 flop/s and 30 W, then 60 flops at 5 flop/s and 20 W: 120 + 240 J.
  const scene = new Scene({
    platform: oneHost('speed="10f,5f"', { wattage_per_state: "10:30,10:20" }),
    rules: { energy: true },
    jobs: [job("a", 0, { profile: "task" })],
    profiles: { task: each(100, 0) },
  }, { "submitted a": [execute("a", "0"), callLater(4)], "wake-up": setPstate("0", 1) }).run();
  assertEquals(scene.requests[4], "4: pstate-changed 0");
  assertEquals(scene.schedule, ["a SUCCESSFULLY 0 16"]);
  assertAlmostEquals(scene.closed[0].hostJoules, 360);
});

Deno.test("a host may start asleep, at a speed of 0", () => {
  const platform = oneHost('speed="1f,0f,0.5f" pstate="1"', {
    sleep_pstates: "1:2:2",
    wattage_per_state: "0:0,0:0,0:0",
  });
  const scene = new Scene({ platform, rules: { energy: true } }, { begins: setPstate("0", 0) });
  assertEquals(scene.run().hostRows, [[0, 0, 1, 0, 0, 0], [2, 0, 0, 0, 1, 0]]);
});

Deno.test("states of sleep that cannot work are refused", () => {
  for (
    const [text, cause] of [
      ["1:2", "SLEEP:GOING_DOWN:COMING_UP"],
      ["1:2:7", "state 7 has no speed"],
      ["1:2:2,1:2:2", "given twice"],
      ["1:1:2", "a sleep and a transition"],
      ["1:0:2", "starts in transition 0"],
      ["1:2:3", "would never end"],
    ]
  ) {
    const platform = oneHost('speed="1f,1f,1f,0f"', {
      sleep_pstates: text,
      wattage_per_state: "1:1,1:1,1:1,1:1",
    });
    assertThrows(() => new Scene({ platform, rules: { energy: true } }).run(), InputError, cause);
  }
});

Deno.test("jobs that share a host each have all its energy, and half of it as their own", () => {
  const scene = new Scene(
    { jobs: [job("a"), job("b")], rules: { energy: true, computeSharing: true } },
    { "submitted b": [execute("a", "0"), execute("b", "0")] },
  ).run();
  for (const { hostJoules, ownJoules } of scene.closed) {
    assertEquals([hostJoules, ownJoules], [1000, 500]);
  }
  assertEquals(scene.hostRows.map((row) => row.at(-1)), [1, 1, 1, 0]);
});

Deno.test("a job carries on when its host becomes unavailable", () => {
  const events = [
    { type: "machine_unavailable", resources: "0-1", timestamp: 5 },
    { type: "machine_available", resources: "0", timestamp: 20 },
  ];
  const scene = new Scene({ jobs: [job("a")], events }, { "submitted a": execute("a", "0") }).run();
  assertEquals(scene.hostRows, [[0, 0, 0, 0, 3, 1], [10, 0, 0, 0, 2, 0]]);
  assertEquals([scene.counts.idle, scene.counts.unavailable], [3, 1]);
  assertEquals(scene.requests.slice(-3), ["20: available 0", "20: no-more-events", "20: ends"]);
  events[0].resources = "3-5";
  assertThrows(() => new Scene({ events }).run(), InputError, "events:1: Cannot apply this event");
});

Deno.test("a scheduler registers jobs, reopens registration and uses a profile's name again", () => {
  const register = (id, seconds) => [
    { type: "register-profile", workloadName: "w0", profileName: "p", profile: delay(seconds) },
    { type: "register-job", jobId: `w0!${id}`, job: job(id, 0, { profile: "p" }) },
    { type: "finish-registration" },
  ];
  const scene = new Scene({ rules: { dynamicJobs: true, acknowledgesDynamicJobs: true } }, {
    "begins": register("a", 3),
    "submitted a": execute("a", "0"),
    "completed a": [{ type: "continue-registration" }, ...register("b", 4)],
    "submitted b": execute("b", "0"),
  }).run();
  assertEquals(scene.schedule, ["a SUCCESSFULLY 0 3", "b SUCCESSFULLY 3 7"]);
});

Deno.test("metadata and messages reach a job that is still to be submitted", () => {
  const profiles = {
    hear: { type: "recv", regex: "go", success: "say", failure: "ten" },
    say: { type: "send", msg: { done: true }, sleeptime: 2 },
  };
  const scene = new Scene({ jobs: [job("a", 5, { profile: "hear" })], profiles }, {
    "begins": [
      { type: "set-metadata", jobId: "w0!a", metadata: "early" },
      { type: "job-message", jobId: "w0!a", message: "go" },
    ],
    "submitted a": execute("a", "0"),
  }).run();
  assertEquals(scene.events.find(({ type }) => type === "job-message").message, { done: true });
  assertEquals([scene.schedule, scene.closed[0].metadata], [["a SUCCESSFULLY 5 7"], "early"]);
});

Deno.test("a change of state is bookkeeping, but stops a job that really runs", () => {
  const scene = new Scene({ jobs: [job("a"), job("b"), job("c")] }, {
    "submitted c": [
      changeState("a", "RUNNING"),
      execute("b", "0"),
      changeState("c", "REJECTED"),
      callLater(3),
    ],
    "wake-up": [changeState("a", "COMPLETED_FAILED"), changeState("b", "COMPLETED_KILLED")],
  }).run();
  assertEquals(scene.schedule, ["c REJECTED NaN 0", "a FAILED 0 3", "b KILLED 0 3"]);
  assertEquals([withoutPreamble(scene), scene.counts.idle], [["3: wake-up", "3: ends"], 4]);
});
