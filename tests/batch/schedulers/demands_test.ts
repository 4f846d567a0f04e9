/** Jobs that ask for parts of hosts, under plug-ins and the whole-host policies. */

import { assertEquals, assertRejects } from "@std/assert";
import { batch, InputError, VerdictError } from "../../../lib/mod.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { placesOf, wide } from "../slurm/support.ts";

/** Host 0 has 4 cores and 8000 MiB. Host 1 also has two GPUs and the feature `ib`. */
const PLATFORM = `<platform version="4.1"><zone id="all" routing="Full">
  <host id="a" speed="1Gf" core="4"><prop id="memory_mib" value="8000"/></host>
  <host id="b" speed="1Gf" core="4"><prop id="memory_mib" value="8000"/><prop id="gpu_count" value="2"/>
    <prop id="gpu_types" value="a100"/><prop id="features" value="ib"/></host>
  <host id="master_host" speed="1Gf"/><link id="wire" bandwidth="1TBps" latency="0s"/>
  <route src="a" dst="master_host"><link_ctn id="wire"/></route>
  <route src="b" dst="master_host"><link_ctn id="wire"/></route>
</zone></platform>`;

/** Each job takes one host for 100 s, from date 0. Gives each as `START on HOSTS`. */
async function run(jobs, scheduler, options = {}) {
  using folder = new TemporaryFolder();
  const { jobResults } = await batch({
    platform: folder.write("platform.xml", PLATFORM),
    workloads: [{
      nb_res: 2,
      jobs: jobs.map((job, at) => ({
        id: at + 1,
        subtime: 0,
        res: 1,
        walltime: 200,
        profile: "p",
        ...job,
      })),
      profiles: { p: { type: "delay", delay: 100 } },
    }],
    scheduler,
    jobResults: true,
    ...options,
  });
  return jobResults.toSorted((one, other) => one.id.localeCompare(other.id))
    .map(({ start, hosts }) => start === null ? "rejected" : `${Math.floor(start)} on ${hosts}`);
}

function firstFit(cluster) {
  const queue = new Set();
  return {
    onSubmitted: (job) => void queue.add(job),
    decide() {
      for (const job of queue) {
        const found = cluster.fit(job);
        if (found && queue.delete(job)) cluster.start(job, found.hosts, { shares: found.shares });
      }
    },
  };
}

const MIXED = [
  { demand: { tasks: 2, memory_per_host: 6000 } },
  { demand: { memory_per_core: 3000 } },
  { demand: { gpus_per_host: 2, gpu_type: "a100" } },
  { demand: { gpus_per_task: 1 } },
  { demand: { tasks: 4, features: "ib" } },
  { demand: { cores_per_task: 2 } },
  {},
];
const MIXED_PLACES = ["0 on 0", "0 on 1", "0 on 1", "100 on 1", "200 on 1", "0 on 0", "100 on 0"];

Deno.test("a plug-in packs jobs by cores, memory, GPUs and features", async () => {
  // The ends at 100 s come one by one, and job 4 finds its GPU before job 5 finds an empty host.
  assertEquals(await run(MIXED, firstFit), MIXED_PLACES);
});

Deno.test("recorded decisions keep the shares", async () => {
  using folder = new TemporaryFolder();
  const recordDecisions = folder.file("decisions.jsonl");
  await run(MIXED, firstFit, { recordDecisions });
  assertEquals(await run(MIXED, recordDecisions), MIXED_PLACES);
});

Deno.test("a plug-in sees what hosts have, what is left of them, and who submitted a job", async () => {
  const seen = [];
  await run([{ demand: { gpus_per_host: 1 }, user: "ann", account: 7, qos: {} }], (cluster) => ({
    onSubmitted(job) {
      const { memory, gpus, gpuTypes, features } = cluster.hosts[1];
      cluster.start(job, [1], { shares: [{ cores: 3, memory: 500, gpus: 1 }] });
      const { user, account, qos } = job.submission;
      seen.push({ memory, gpus, gpuTypes, features }, [user, account, qos], job.demand.gpusPerHost);
      seen.push(cluster.freeOn(1), `${cluster.freeHosts}`);
    },
    onCompleted: () => void seen.push(cluster.freeOn(1), `${cluster.freeHosts}`),
  }));
  assertEquals(seen, [
    { memory: 8000, gpus: 2, gpuTypes: ["a100"], features: ["ib"] },
    ["ann", "7", undefined],
    1,
    ...[{ cores: 1, memory: 7500, gpus: 1 }, "0"],
    ...[{ cores: 4, memory: 8000, gpus: 2 }, "0-1"],
  ]);
});

Deno.test("a job of an SWF log has its user, group, queue and partition", async () => {
  using folder = new TemporaryFolder();
  const log = folder.write("jobs.swf", "1 0 0 9 1 -1 -1 1 60 -1 1 12 3 -1 2 -1 -1 -1\n"), seen = [];
  const scheduler = (cluster) => ({
    onSubmitted(job) {
      seen.push(job.submission);
      cluster.start(job);
    },
  });
  await batch({ workloads: [log], hosts: 1, scheduler });
  assertEquals(seen, [{ user: "12", account: "3", qos: "2", partition: undefined }]);
});

Deno.test("an allocation that overfills a host or misses the demand is illegal", async () => {
  const one = { demand: {} }, three = [{ cores: 3 }];
  const cases = [
    [[one, one], [three, three], "it takes 3 cores of host 0, which has 1 core, 8000 MiB left"],
    [[one, one], [three, undefined], "host 0 is busy with w0!1"],
    [[one, one], [undefined, three], "host 0 is busy with w0!1"],
    [[one], [[...three, ...three]], "it gives 2 shares for 1 host"],
    [[{}], [three], 'it has no "demand"'],
    [[{ demand: { tasks: 4 } }], [three], "is given room for 3 tasks"],
    [[{ demand: { exclusive: true } }], [three], "it asks for whole hosts"],
    [[{ demand: { gpus_per_host: 1 } }], [undefined], "host 0 does not suit it"],
    [[{ demand: { memory_per_host: 9000 } }], [undefined], "host 0 does not suit it"],
  ];
  for (const [jobs, shares, text] of cases) {
    const scheduler = (cluster) => ({
      onSubmitted: (job) => cluster.start(job, [0], { shares: shares.shift() }),
    });
    await assertRejects(() => run(jobs, scheduler), VerdictError, text);
  }
});

Deno.test("a faulty demand is refused with its field", async () => {
  const faults = [
    [4, 'has a "demand" that is 4: give an object'],
    [{ task: 1 }, 'did you mean "tasks"'],
    [{ tasks: 0 }, 'has 0 as "tasks"'],
    [{ memory_per_host: "4G" }, 'has "4G" as "memory_per_host"'],
    [{ exclusive: 1 }, "true or false"],
  ];
  for (const [demand, text] of faults) {
    await assertRejects(() => run([{ demand }], "fcfs"), InputError, text);
  }
});

const GPU = { demand: { gpus_per_host: 1 } };

for (const policy of ["fcfs", "filler", "easy", "easy-classic", "conservative"]) {
  Deno.test(`${policy} gives each job whole hosts that suit it`, async () => {
    const jobs = [GPU, GPU, { subtime: 1 }, { demand: { gpus_per_host: 3 } }];
    const warnings = [], onWarning = (text) => warnings.push(text);
    assertEquals(await run(jobs, policy, { onWarning }), [
      "0 on 1",
      "100 on 1",
      "1 on 0",
      "rejected",
    ]);
    assertEquals(warnings, [
      `"${policy}" rejected 1 job for lack of hosts that suit the demand or partition`,
    ]);
    const machine =
      "NodeName=n[0-3] CPUs=4\nPartitionName=main Nodes=n[0-1]\nPartitionName=gpu Nodes=n[2-3]";
    const inGpu = wide(2, { partition: "gpu" });
    assertEquals(
      await placesOf({ machine, jobs: [inGpu, inGpu, wide(1)] }, { scheduler: policy }),
      ["0 on 2-3", "100 on 2-3", "0 on 0"],
    );
  });
}

Deno.test("a job takes more small hosts where the large ones are too few", async () => {
  // 12 tasks fit on the large node and one more, but any 3 nodes hold them.
  const machine = "NodeName=n0 CPUs=8\nNodeName=n[1-3] CPUs=4\nPartitionName=main Nodes=ALL";
  for (const scheduler of ["easy", "conservative", "preempt"]) {
    const jobs = [{ cpus: 12 }, { at: 200, cpus: 12 }];
    assertEquals(await placesOf({ machine, jobs }, { scheduler }), ["0 on 0-2", "200 on 0-2"]);
  }
});

Deno.test("power-saver takes partitions that lie apart, and refuses pools that overlap", async () => {
  const machine = (nodes) =>
    `NodeName=n[0-1] CPUs=4\nPartitionName=main Nodes=${nodes}\nPartitionName=gpu Nodes=n1`;
  const jobs = [wide(1), wide(1, { at: 50, partition: "gpu" })];
  const options = { scheduler: "power-saver", energy: true };
  // The hosts take 10 s from date 0 to go to sleep, and 100 s to wake.
  assertEquals(await placesOf({ machine: machine("n0"), jobs }, options), ["110 on 0", "150 on 1"]);
  await assertRejects(
    () => placesOf({ machine: machine("ALL"), jobs }, options),
    InputError,
    "all hosts for equal",
  );
});

Deno.test("slurm also runs on a platform", async () => {
  const jobs = [{ demand: { tasks: 2, memory_per_host: 1 } }, {
    demand: { tasks: 2, memory_per_host: 1 },
  }, GPU];
  assertEquals(await run(jobs, "slurm"), ["0 on 0", "0 on 0", "0 on 1"]);
});
