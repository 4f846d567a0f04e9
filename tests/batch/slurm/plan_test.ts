/** The plan's gaps against lists of busy periods by node, and backfill's short cuts against none. */

import { assert, assertEquals } from "@std/assert";
import { IdSet } from "../../../lib/mod.ts";
import { allot } from "../../../lib/batch/schedulers/slurm/nodes/allotment.ts";
import { Layout } from "../../../lib/batch/schedulers/slurm/nodes/layout.ts";
import { Machine } from "../../../lib/batch/schedulers/slurm/nodes/machine.ts";
import { Plan } from "../../../lib/batch/schedulers/slurm/nodes/plan.ts";
import { Search } from "../../../lib/batch/schedulers/slurm/nodes/search.ts";
import { Shape } from "../../../lib/batch/schedulers/slurm/nodes/shape.ts";
import { ONE_CORE } from "../../../lib/batch/workload/demand.ts";
import { Random } from "../../support/random.ts";
import { QUICK, reserved, simulate } from "./support.ts";

const NODE_COUNT = 12, LATEST = 3000;

function randomSite(random) {
  const nodes = Array.from({ length: NODE_COUNT }, (_, id) => (
    {
      cores: id < 8 ? 4 : 8,
      memory: 8,
      gpus: 0,
      gpuTypes: [],
      features: [],
      threadsPerCore: 1,
      weight: 1,
    }
  ));
  const partition = { name: "main", nodes: [...nodes.keys()], maxCpusPerNode: Infinity };
  const reservations = Array.from({ length: random.integer(0, 3) }, () => {
    const start = random.integer(1, 1500), some = partition.nodes.filter(() => random.chance(0.3));
    return { start, end: start + random.integer(1, 400), nodes: some };
  });
  return { nodes, partitions: [partition], reservations };
}

function randomDemand(random) {
  const minHosts = random.integer(1, 4), isExclusive = random.chance(0.4);
  return {
    ...ONE_CORE,
    minHosts,
    maxHosts: random.chance(0.5) ? minHosts : Infinity,
    tasks: random.integer(minHosts, 4 * minHosts),
    memoryPerHost: random.integer(1, 5),
    isExclusive,
    hosts: random.chance(0.2) ? IdSet.parse("1-2 4 6-10") : undefined,
  };
}

/** What each node offers a job at a date, from all that it holds. */
function slowRooms({ nodes }, closed, shares, demand, start, seconds) {
  return nodes.map((node, id) => {
    if (demand.hosts?.has(id) === false) return 0;
    if (closed[id].some(([from, to]) => start + seconds >= from && start < to)) return 0;
    const present = shares[id].filter(({ end }) => end > start);
    const left = (name) => present.reduce((rest, { share }) => rest - share[name], node[name]);
    if (left("memory") < demand.memoryPerHost || (demand.isExclusive && present.length > 0)) {
      return 0;
    }
    return left("cores");
  });
}

function holdsJob(rooms, { minHosts, maxHosts, tasks }) {
  const best = rooms.filter(Boolean).sort((one, other) => other - one).slice(0, maxHosts);
  return best.length >= minHosts && best.reduce((sum, room) => sum + room, 0) >= tasks;
}

Deno.test("a plan gives free nodes, at the earliest date or in the same batch of ends", () => {
  for (let seed = 1; seed <= 150; seed++) {
    const random = new Random(seed), site = randomSite(random), [partition] = site.partitions;
    const layout = new Layout(site), machine = new Machine(layout, NODE_COUNT);
    const settings = { now: 0, latest: LATEST, shortestSeconds: 1, withheld: [], exposed: [] };
    const newPlan = () => new Plan(machine, new Search(NODE_COUNT, undefined), settings);
    const shares = site.nodes.map(() => []);
    const closed = site.nodes.map((_, id) =>
      site.reservations.filter(({ nodes }) => nodes.includes(id)).map((
        { start, end },
      ) => [start + 1, end])
    );
    let plan = newPlan();
    for (let job = 0; job < 40; job++) {
      // The first jobs only fill the machine, so that the last plan begins with some that run.
      if (job <= 8) plan = newPlan();
      const demand = randomDemand(random),
        seconds = random.integer(1, 500),
        label = `seed ${seed}, job ${job}`;
      const shape = new Shape(demand, partition, { unit: "cpu", countsMemory: true }, layout);
      const roomsAt = (date) => slowRooms(site, closed, shares, demand, date, seconds);
      const ends = shares.flat().map(({ end }) => end);
      const dates = [0, ...ends, ...closed.flat().map(([, to]) => to)].sort((one, other) =>
        one - other
      );
      const earliest = dates.find((date) => date <= LATEST && holdsJob(roomsAt(date), demand));
      if (earliest === 0) assert(plan.mayStartNow({ shape, seconds }), label);
      const slot = job < 8 && earliest !== 0 ? undefined : plan.earliest({ shape, seconds });
      if (slot === undefined) {
        assert(job < 8 || earliest === undefined, label);
        continue;
      }
      const allotment = allot(shape, slot.picks, false), ids = allotment.hosts.toArray();
      // A batch may take in one end beyond its reach, but no second on the nodes that had room.
      const skipped = shares.filter((_, id) => roomsAt(earliest)[id] > 0).flat()
        .filter(({ end }) => end > 2 * earliest + 60 && end < slot.start);
      const isBatched = earliest > 0 && ends.includes(slot.start) && skipped.length === 0;
      assert(slot.start === earliest || (slot.start > earliest && isBatched), label);
      assert(holdsJob(ids.map((id) => roomsAt(slot.start)[id]), demand), label);
      assert(
        ids.length <= demand.maxHosts && ids.every((id) => roomsAt(slot.start)[id] > 0),
        label,
      );
      if (slot.start > 0) {
        plan.reserve(slot.picks, slot.start, slot.start + seconds);
        for (const id of ids) closed[id].push([slot.start, slot.start + seconds]);
        continue;
      }
      const run = { partition, hosts: allotment.hosts, parts: allotment.parts, end: seconds };
      machine.add(run);
      plan.noteStart(run, allotment);
      ids.forEach((id, at) =>
        shares[id].push({ end: seconds, share: allotment.shares?.[at] ?? site.nodes[id] })
      );
    }
  }
});

function randomJobs(random) {
  let at = 0;
  return Array.from({ length: 150 }, () => {
    const minutes = random.integer(1, 20),
      nodes = random.chance(0.5) ? random.integer(1, 6) : undefined;
    return {
      at: at += random.integer(0, 25),
      minutes,
      run: random.integer(1, 60 * minutes + 20),
      nodes,
      cpus: nodes ? random.integer(nodes, 4 * nodes) : random.integer(1, 12),
      user: random.pick(["ann", "bob", "cy"]),
      partition: random.pick(["main", "main", "low", "main,low"]),
      reservation: random.chance(0.05) ? "course" : "",
      options: random.pick(["", "", "--exclusive", "--mem=5000", "--mem-per-cpu=1500"]),
    };
  });
}

// The controller judges every start, so these runs also show that no node is ever overfull.
Deno.test("backfill starts the same jobs when it puts entries off as when it makes them all", async () => {
  const { mayStartNow, mayTakeFreeNodesBy } = Plan.prototype;
  for (const [seed, mode] of ["OFF", "OFF", "OFF", "CANCEL", "REQUEUE", "SUSPEND,GANG"].entries()) {
    const site = {
      conf: `PriorityType=priority/multifactor\nPriorityWeightFairshare=1000\nPriorityWeightAge=500
SelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=1000\nSchedulerParameters=${QUICK},bf_max_job_user=15
PreemptType=preempt/partition_prio\nPreemptMode=${mode}`,
      machine: `NodeName=n[0-11] CPUs=4 RealMemory=8000
PartitionName=main Nodes=n[0-9] PriorityTier=2\nPartitionName=low Nodes=n[4-11]`,
      qos: "Name|MaxTRESPU\nnormal|cpu=30",
      reservations: reserved("course", 900, 1500, "Nodes=n[2-5] Users=ann"),
      jobs: randomJobs(new Random(seed)),
    };
    const { places } = await simulate(site);
    assertEquals(Object.values(places).filter((place) => !place.includes(" on ")), []);
    Object.assign(Plan.prototype, { mayStartNow: () => true, mayTakeFreeNodesBy: () => true });
    const slow = await simulate(site)
      .finally(() => Object.assign(Plan.prototype, { mayStartNow, mayTakeFreeNodesBy }));
    assertEquals(places, slow.places, `seed ${seed}`);
  }
});
