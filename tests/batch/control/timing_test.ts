import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { BatchSimulation } from "../../../lib/batch/simulation.ts";
import { callLater, execute, job, reject, Scene } from "./support.ts";

/** A message takes 1 s from the master and 3 s from host 0. Host 1 has no route. */
const slowControl = (routing = "Full") =>
  `<platform version="4.1"><config><prop id="network/TCP-gamma" value="0"/></config>
    <zone id="z" routing="${routing}">
    <host id="n0" speed="1Gf"/><host id="n1" speed="1Gf"/><host id="master_host" speed="1Gf"/>
    <link id="self" bandwidth="1GBps" latency="1s"/><link id="far" bandwidth="1GBps" latency="3s"/>
    <route src="master_host" dst="master_host"><link_ctn id="self"/></route>
    <route src="n0" dst="master_host"><link_ctn id="far"/></route>
  </zone></platform>`;

const startAnywhere = (hosts) => (event) =>
  event.type === "submitted" ? execute("", hosts(event.job), { jobId: event.job.id }) : [];

Deno.test("control messages take their route's latency, one at a time", () => {
  // hello 0-1, end of reply 1-2, job a 2-3, start 3-4. It ends at 14, which is known at 17.
  // The submitter woke at 1 and finished sending at 3, so b leaves at 20 + 2 and arrives at 23.
  // Then goodbye 23-24, start 24-25, end of reply 25-26. b ends at 35, which is known at 38.
  const scene = new Scene(
    { platform: slowControl(), jobs: [job("a"), job("b", 20)] },
    startAnywhere(() => "0"),
  ).run();
  assertEquals(scene.requests, [
    "0: begins",
    "3: submitted a",
    "17: completed a",
    "23: submitted b",
    "26: no-more-jobs@24",
    "38: completed b",
    "39: ends",
  ]);
  assertEquals(scene.schedule, ["a SUCCESSFULLY 4 14", "b SUCCESSFULLY 25 35"]);
});

Deno.test("jobs that are due when the submitter wakes travel together", () => {
  // a arrives at 3. The submitter is 2 s late, wakes at 4 for b, and finds c due as well.
  const jobs = [job("a"), job("b", 2), job("c", 3.5)];
  const scene = new Scene(
    { platform: slowControl(), jobs },
    (event) => event.type === "submitted" ? reject(event.job.shortId) : [],
  ).run();
  assertEquals(scene.requests[2], "7: submitted b@5, submitted c@5, no-more-jobs");
});

Deno.test("a missing control route costs nothing in a Full zone, and is refused elsewhere", () => {
  const run = (routing) =>
    new Scene({ platform: slowControl(routing), jobs: [job("a")] }, startAnywhere(() => "1")).run();
  // Submitted at 3, goodbye 3-4, start 4-5.
  assertEquals(run("Full").requests.at(-2), "15: completed a");
  assertThrows(() => run("Floyd"), InputError, 'No route from "n1" to "master_host"');
});

Deno.test("all that happens at one date is one request", () => {
  const scene = new Scene({ jobs: [job("a"), job("b"), job("c", 10), job("d", 30)] }, {
    "submitted a": [execute("a", "0"), callLater(10)],
    "submitted b": execute("b", "1"),
    "submitted c": execute("c", "0"),
    "submitted d": reject("d"),
  }).run();
  assertEquals(scene.requests.slice(1), [
    "0: submitted a, submitted b",
    "10: submitted c, completed a, wake-up, completed b",
    "20: completed c",
    "30: submitted d",
    "30: no-more-jobs",
    "30: ends",
  ]);
});

Deno.test("what happens while the scheduler decides keeps its date and waits", () => {
  const scene = new Scene(
    { jobs: [job("a", 5), job("b", 6), job("c", 8)], decisionSeconds: 4 },
    startAnywhere(({ submitDate }) => String(submitDate - 5)),
  ).run();
  assertEquals(scene.requests[2], "9: submitted b@6, submitted c@8, no-more-jobs@8");
  assertEquals(scene.closed.map(({ startDate }) => startDate), [9, 13, 13]);
});

Deno.test("a wake-up waits at least 10 microseconds, unless its date has passed", () => {
  const wakeDate = (options, date) =>
    new Scene(options, { begins: callLater(date) }).run().events[1].date;
  assertEquals(wakeDate({}, 7), 7);
  assertEquals(wakeDate({}, 0), 1e-5);
  assertEquals(wakeDate({ decisionSeconds: 4 }, 2), 4);
});

Deno.test("a run without inputs begins and ends", () => {
  assertEquals(new Scene({}).run().requests, ["0: begins", "0: ends"]);
  assertEquals(new Scene({ jobs: [] }).run().requests, ["0: begins", "0: no-more-jobs", "0: ends"]);
});

Deno.test("no event fires while a reply is awaited", async () => {
  const scene = new Scene({ jobs: [job("a", 1)] }, { "submitted a": execute("a", "0") });
  using _ = scene.folder;
  const decider = { decide: (request) => Promise.resolve(scene.decide(request)) };
  const simulation = new BatchSimulation(scene.world, scene.scenario, decider, scene);
  let pauseCount = 0;
  for (; simulation.kernel.run(); pauseCount++) await simulation.kernel.outside;
  simulation.conclude();
  assertEquals([pauseCount, simulation.progress()], [5, 1]);
  assertEquals(scene.schedule, ["a SUCCESSFULLY 1 11"]);
});

/** The first task is the parent of the two others. */
const FORK = `<adag><job id="x" runtime="10"/><job id="y" runtime="20"/><job id="z" runtime="30"/>
  <child ref="y"><parent ref="x"/></child><child ref="z"><parent ref="x"/></child></adag>`;

Deno.test("a workflow submits its tasks as their parents complete, within its limit", () => {
  const starts = (options) =>
    new Scene({ dax: FORK, ...options }, startAnywhere(({ shortId }) => shortId)).run()
      .closed.map(({ startDate }) => startDate);
  assertEquals(starts({}), [0, 10, 10]);
  assertEquals(starts({ workflowJobLimit: 1 }), [0, 10, 30]);
});

Deno.test("a task's completion takes one more message from the master", () => {
  // Submitted at 3, started at 4, ended at 14. Then 3 s to the master and 1 s to the workflow.
  const dax = '<adag><job id="x" runtime="10"/></adag>';
  const scene = new Scene({ platform: slowControl(), dax }, startAnywhere(() => "0")).run();
  assertEquals(scene.requests[2], "18: completed 0");
});

Deno.test("the tasks below a rejected one are left out, with a warning", () => {
  const scene = new Scene({ dax: FORK }, { "submitted 0": { type: "reject", jobId: "wf0!0" } });
  assertEquals(scene.run().requests.at(-1), "0: ends");
  assertEquals(scene.warnings.map((text) => text.includes("2 of its 3 tasks")), [true]);
});

Deno.test("jobs after the last workflow can be left out", () => {
  const scene = new Scene(
    { dax: FORK, jobs: [job("3", 5), job("late", 100)], ignoresBeyondLastWorkflow: true },
    startAnywhere(({ shortId }) => shortId),
  ).run();
  assertEquals(scene.closed.map(({ job }) => job.id), ["wf0!0", "w0!3", "wf0!1", "wf0!2"]);
  assertEquals(scene.warnings, ["Jobs left out because they come after the last workflow: 1"]);
});
