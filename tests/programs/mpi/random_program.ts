/** Random MPI programs that cannot deadlock: all ranks draw the same plan from the seed. */

import { Random } from "../../support/random.ts";

const size = (plan) => plan.pick([0, 8, 1000, 30000, 70000, 400000]) + 8 * plan.integer(0, 3);
const each = (comm, make) => Array.from({ length: comm.size }, (_, rank) => make(rank));
const root = (comm, plan) => plan.integer(0, comm.size - 1);

const COLLECTIVES = [
  (comm) => comm.barrier(),
  (comm, plan) => comm.bcast(1, { root: root(comm, plan), bytes: size(plan) }),
  (comm, plan) => comm.reduce(1, "sum", { root: root(comm, plan), bytes: size(plan), flops: 1e5 }),
  (comm, plan) => comm.allreduce(1, "max", { bytes: size(plan), flops: 2e5 }),
  (comm, plan) => comm.scan(1, "sum", { bytes: size(plan) }),
  (comm, plan) => comm.exscan(1, "sum", { bytes: size(plan) }),
  (comm, plan) =>
    comm.reduceScatter(each(comm, Number), "sum", { bytes: each(comm, () => size(plan)) }),
  (comm, plan) => comm.gather(1, { root: root(comm, plan), bytes: size(plan) }),
  (comm, plan) =>
    comm.gatherv(1, { root: root(comm, plan), bytes: each(comm, () => size(plan))[comm.rank] }),
  (comm, plan) => comm.scatter(each(comm, Number), { root: root(comm, plan), bytes: size(plan) }),
  (comm, plan) =>
    comm.scatterv(each(comm, Number), {
      root: root(comm, plan),
      bytes: each(comm, () => size(plan)),
    }),
  (comm, plan) => comm.allgather(1, { bytes: size(plan) }),
  (comm, plan) => comm.allgatherv(1, { bytes: each(comm, () => size(plan)) }),
  (comm, plan) => comm.alltoall(each(comm, Number), { bytes: size(plan) }),
  (comm, plan) =>
    comm.alltoallv(each(comm, Number), {
      bytes: each(comm, () => each(comm, () => size(plan)))[comm.rank],
    }),
];

/** Few tags and few ranks, so that requests often have one name, and some go to their sender. */
async function flurry(comm, plan, own, firstTag) {
  const messages = Array.from({ length: plan.integer(1, 3 * comm.size) }, () => ({
    from: root(comm, plan),
    to: root(comm, plan),
    tag: firstTag + plan.integer(0, 1),
    bytes: size(plan),
  }));
  const takesAny = own.chance(0.4), requests = [];
  for (const { from, to, tag, bytes } of messages) {
    if (from === comm.rank) requests.push(await comm.isend(to, 1, { tag, bytes }));
    if (to === comm.rank) requests.push(await comm.irecv(takesAny ? "any" : from, { tag }));
  }
  await complete(comm, own, requests);
}

async function complete(comm, own, requests) {
  while (requests.length > 0) {
    const at = own.integer(0, requests.length - 1), way = own.integer(0, 3);
    if (way === 0) await comm.wait(requests.splice(at, 1)[0]);
    else if (way === 1) await comm.waitAll(requests.splice(at));
    else if (way === 2) requests.splice(at + (await comm.waitAny(requests.slice(at))).index, 1);
    else if (await comm.test(requests[at])) requests.splice(at, 1);
  }
}

function shift(comm, plan, _own, tag) {
  const to = comm.rank + plan.integer(0, 2), from = 2 * comm.rank - to;
  const peer = (rank) => rank >= 0 && rank < comm.size ? rank : null;
  return comm.sendRecv(peer(to), 1, peer(from), { tag, bytes: size(plan) });
}

async function funnel(comm, plan, own, tag) {
  const sink = root(comm, plan);
  if (comm.rank !== sink) return comm.send(sink, 1, { tag, bytes: size(own) });
  for (let left = comm.size - 1; left > 0; left--) await comm.recv("any", { tag });
}

/** Starts the non-blocking twins of a few collectives, and waits for them in an order of its own. */
async function overlap(comm, plan, own, tag) {
  const twins = new Proxy(comm, {
    get: (_, name) => comm[`i${name}`]?.bind(comm) ?? comm[name],
  });
  const requests = [];
  for (let left = plan.integer(1, 3); left > 0; left--) {
    requests.push(await plan.pick(COLLECTIVES)(twins, plan));
  }
  await (plan.chance(0.5) ? plan.pick(COLLECTIVES) : flurry)(comm, plan, own, tag);
  await complete(comm, own, requests);
}

export function randomProgram(seed) {
  return async (world, actor) => {
    const plan = new Random(seed), own = new Random(1000 * seed + world.rank), comms = [world];
    for (let step = 0; step < 14; step++) {
      if (own.chance(0.5)) await actor.compute(own.magnitude(1e4, 1e7));
      if (own.chance(0.1)) await actor.sleep(own.magnitude(1e-6, 1e-3));
      // Ranks of different communicators draw different amounts, so each step has its own plan.
      const comm = plan.pick(comms), part = new Random(plan.integer(0, 1e9));
      if (plan.chance(0.25)) {
        const made = part.chance(0.3)
          ? comm.dup()
          : comm.split(own.integer(0, 1), own.integer(0, 9));
        comms.push(await made);
      } else if (plan.chance(0.5)) await part.pick(COLLECTIVES)(comm, part);
      else await part.pick([flurry, flurry, overlap, shift, funnel])(comm, part, own, 2 * step);
    }
  };
}
