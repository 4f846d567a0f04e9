/** What the recorded cases leave out: rc2's faults, and illegal decisions. Dates are by hand. */

import { assertAlmostEquals, assertEquals, assertThrows } from "@std/assert";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { delay, execute, type Order, play, type Scene } from "./support.ts";

const work = (cpu: number) => ({ type: "ParallelTaskHomogeneousProfile", cpu, com: 0 });
const once = (id: string, time: number): Order => [
  "CallMeLater",
  { call_me_later_id: id, when_type: "OneShot", when: { time } },
];
const every = (id: string, period: number, count?: number, more = {}): Order => ["CallMeLater", {
  call_me_later_id: id,
  when_type: "Periodic",
  when: {
    period,
    mode_type: count ? "FinitePeriodNumber" : "Infinite",
    mode: { nb_periods: count },
    ...more,
  },
}];
const atStart = (...orders: Order[]): Scene => ({ on: { SimulationBegins: () => orders } });

Deno.test("periods need not divide each other, and those of one tick come by id", () => {
  const { of } = play(atStart(every("b", 2, 3), every("a", 3, 2)));
  assertEquals(
    of("RequestedCall").map(([date, , it]) => [date, it.call_me_later_id, it.last_periodic_call]),
    [[2, "b", false], [3, "a", false], [4, "b", false], [6, "a", true], [6, "b", true]],
  );
});

Deno.test("a series that begins as another is stopped keeps its own dates", () => {
  const stop: Order = ["StopCallMeLater", { call_me_later_id: "slow" }];
  const { of, warnings } = play({
    on: {
      SimulationBegins: () => [every("slow", 100), once("turn", 13)],
      RequestedCall: (it) =>
        it.call_me_later_id === "turn" ? [stop, stop, every("ten", 10, 2)] : [],
    },
  });
  assertEquals(of("RequestedCall").map(([date]) => date), [13, 20, 30]);
  assertEquals(of("SimulationEnds")[0]![0], 30);
  assertEquals(warnings, ['No periodic call "slow" is left to stop']);
});

Deno.test("a forced stop ends a parallel task, a switch and the wake-ups where they are", () => {
  for (const platform of [undefined, inProject("fixtures/examples/batch-cluster.xml")]) {
    const { heard, summary } = play({
      options: { energy: true, platform },
      jobs: [[0, 1, work(1e15)], [0, 1, delay(1)], [50, 1, delay(1)]],
      on: {
        SimulationBegins: () => [every("tick", 100), once("off", 4), once("stop", 5)],
        JobSubmitted: ({ job_id }) => [execute(job_id, job_id.at(-1))],
        RequestedCall: ({ call_me_later_id }) =>
          call_me_later_id === "off"
            ? [["TurnOnOffHosts", { host_ids: "3", state: platform ? 2 : 1 }]]
            : [["ForceSimulationStop"], once("never", 6)],
      },
    });
    assertEquals(heard.slice(-2).map(([, type]) => type), ["RequestedCall", "SimulationEnds"]);
    assertAlmostEquals(heard.at(-1)![0], 5, 1e-6);
    const { figures, unfinishedJobs, unsubmittedJobs, hostSeconds } = summary;
    assertEquals([figures.jobs.total, unfinishedJobs, unsubmittedJobs], [1, 1, 1]);
    assertAlmostEquals(hostSeconds.switchingOff, 1, 1e-6);
  }
});

Deno.test("a storage profile writes what it says, and a staging moves its bytes", () => {
  using folder = new TemporaryFolder();
  const link = (from: string, to: string) =>
    `<route src="${from}" dst="${to}"><link_ctn id="l"/></route>`;
  const platform = folder.write(
    "p.xml",
    `<platform version="4.1"><zone id="z" routing="Full">
      ${["n", "a", "b", "master_host"].map((id) => `<host id="${id}" speed="1Gf"/>`).join("")}
      <link id="l" bandwidth="100MBps" latency="0"/>${link("n", "a")}${link("a", "b")}
    </zone></platform>`,
  );
  const write = { type: "ParallelTaskOnStorageHomogeneousProfile", bytes_to_write: 1e9 };
  const move = { type: "ParallelTaskDataStagingBetweenStoragesProfile", nb_bytes: 5e8 };
  const { of } = play({
    options: { platform, addRoleToHosts: ["a,b:storage"] },
    jobs: [[0, 1, { ...write, storage: "a" }], [20, 2, { ...move, from: "a", to: "scratch" }]],
    on: {
      JobSubmitted: ({ job_id }) => [
        execute(job_id, "0", undefined, {
          storage_placement: [{ storage_name: "scratch", host_id: 2 }],
        }),
      ],
    },
  });
  // 1 GB and 500 MB at 100 MB/s.
  assertEquals(of("JobCompleted").map(([date]) => Math.round(date * 1e3) / 1e3), [10, 25]);
});

Deno.test("a staging may name the only storage host twice", () => {
  const move = { type: "ParallelTaskDataStagingBetweenStoragesProfile", nb_bytes: 0 };
  const { of } = play({
    options: { addRoleToHosts: ["node3:storage"] },
    jobs: [[0, 2, { ...move, from: "node3", to: "node3" }]],
    on: { JobSubmitted: ({ job_id }) => [execute(job_id, "0-1")] },
  });
  assertEquals(of("JobCompleted")[0]![2].state, "COMPLETED_SUCCESSFULLY");
});

Deno.test("every kill is answered, even that of a job whose end has been reported", () => {
  const kill: Order = ["KillJobs", { job_ids: ["w0!1"] }];
  const { of } = play({
    jobs: [[0, 1, delay(2)]],
    on: { JobSubmitted: () => [execute("w0!1", "0")], JobCompleted: () => [kill, kill] },
  });
  assertEquals(of("JobsKilled").map(([, , fields]) => fields), [
    { job_ids: ["w0!1"], progresses: [] },
    { job_ids: [], progresses: [] },
  ]);
});

Deno.test("hosts sleep and wake in a run without energy, and are counted as idle after a job", () => {
  const { of, summary } = play({
    jobs: [[0, 2, delay(3)], [0, 1, delay(5)]],
    on: {
      JobSubmitted: ({ job_id }) => [execute(job_id, "0")],
      SimulationBegins: () => [["TurnOnOffHosts", { host_ids: "3", state: 1 }]],
      HostsTurnedOnOff: ({ state }) => state ? [["TurnOnOffHosts", { host_ids: "3" }]] : [],
    },
  });
  // Going down takes 10 s, and coming up 100 s.
  assertEquals(of("HostsTurnedOnOff").map(([date]) => Math.round(date)), [10, 110]);
  assertEquals(summary.hostSeconds.computing, 5);
  assertAlmostEquals(summary.hostSeconds.idle, 3 * 110 - 5, 1e-6);
});

Deno.test("a registered sequence takes steps from another workload, and its name is then free", () => {
  const profile = (id: string, profile_type: string, profile: object): Order => [
    "RegisterProfile",
    { profile: { id, profile_type, profile } },
  ];
  const round = (name: string, seconds: number): Order[] => [
    profile("d!nap", "DelayProfile", { delay: seconds }),
    profile("d!both", "SequentialCompositionProfile", { profile_ids: ["nap", "w0!p1"] }),
    ["RegisterJob", { job_id: name, job: { resource_request: 1, profile_id: "d!both" } }],
    execute(name, "0"),
  ];
  const { of } = play({
    jobs: [[0, 1, delay(1)]],
    on: {
      JobSubmitted: () => [["RejectJob", { job_id: "w0!1" }], ...round("d!w0", 2)],
      JobCompleted: ({ job_id }) => job_id === "d!w0" ? round("other!2", 10) : [],
    },
  });
  assertEquals(of("JobCompleted").map(([date, , it]) => [date, it.job_id]), [
    [3, "d!w0"],
    [14, "other!2"],
  ]);
});

Deno.test("extra_data becomes compact text, with its whole numbers and its reals apart", () => {
  using folder = new TemporaryFolder();
  const workload = folder.write(
    "w.json",
    `{"nb_res": 1, "profiles": {"p": {"type": "DelayProfile", "delay": 1}}, "jobs": [
      {"id": 1, "subtime": 0, "res": 1, "profile": "p",
       "extra_data": {"a": [1, 1.0, 1e3, 2.50, 1e30], "big": 12345678901234567890, "t": "é"}}]}`,
  );
  const { of } = play({
    options: { workloads: [workload] },
    on: { JobSubmitted: () => [["RejectJob", { job_id: "w0!1" }]] },
  });
  assertEquals(
    of("JobSubmitted")[0]![2].job.extra_data,
    '{"a":[1,1.0,1000.0,2.5,1e30],"big":12345678901234567890,"t":"é"}',
  );
});

const running = (order: Order): Scene => ({
  jobs: [[0, 2, work(1e9)]],
  on: { JobSubmitted: () => [order] },
});

for (
  const [words, scene] of [
    ["puts executor 1 at position 2", running(execute("w0!1", "0-1", [0, 2]))],
    ["needs 1 executor, but its mapping has 0", running(execute("w0!1", "0", []))],
    ['ExecuteJobEvent w0!1 on hosts "9": the platform lacks', running(execute("w0!1", "9"))],
    ["is on already", atStart(["TurnOnOffHosts", { host_ids: "0", state: 0 }])],
    ["cannot be put in state 2", atStart(["ChangeHostsPState", { host_ids: "0", pstate: 2 }])],
    ['the id "a" is in use', atStart(every("a", 1), every("a", 2))],
    ["offset is 5, and must be 0", atStart(every("a", 1, 1, { offset: 5 }))],
    ["period is 0, and must be a whole number from 1", atStart(every("a", 0))],
    ['event_type is "TriggerProbeEvent"', atStart(["TriggerProbe"])],
    ['metrics is "NetworkLoad"', atStart(["CreateProbe", { metrics: "NetworkLoad" }])],
    ["to send FinishRegistrationEvent", { ...atStart(), features: { dynamic_registration: true } }],
  ] as const
) {
  Deno.test(`a run stops and says: ${words}`, () => {
    assertThrows(() => play(scene), Error, words);
  });
}
