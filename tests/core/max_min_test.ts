import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { MaxMin } from "../../lib/core/solver/max_min.ts";
import { Usage } from "../../lib/core/solver/variables.ts";
import { Random } from "../support/random.ts";
import { slowMaxMin, type SlowVariable } from "./slow_max_min.ts";

/** It numbers its constraints from 0, as the slow solver does. */
class Solver extends MaxMin {
  byIndex = [];

  solveAt(now: number) {
    this.setDate(now);
    this.solve();
    return this.firstEnd;
  }
}

function solverWith(capacities: number[], groupThreshold?: number) {
  const solver = new Solver(groupThreshold);
  solver.byIndex = capacities.map((capacity, id) => solver.addConstraint(capacity, id));
  return solver;
}

/** Makes a solver change its method after a solve whenever `isTime` says so, and only then. */
function switching(solver: Solver, isTime: (isDense: boolean) => boolean) {
  solver.choice.isTimeToSwitch = isTime;
  return solver;
}

function add(solver: Solver, { weights, penalty, bound }: SlowVariable, amount = 1) {
  const usage = Object.assign(new Usage(), { penalty, bound });
  for (const [index, weight] of weights) usage.add(solver.byIndex[index], weight);
  const variable = solver.variables.create(usage, amount);
  solver.start(variable);
  return variable;
}

function over(constraints: number[], { penalty = 1, bound = 1000 } = {}): SlowVariable {
  return { weights: new Map(constraints.map((constraint) => [constraint, 1])), penalty, bound };
}

/** Link 2h goes up from host h, and link 2h + 1 down. `back` is the weight on the way back. */
function betweenHosts(from: number, to: number, back: number): SlowVariable {
  const flow = over([2 * from, 2 * to + 1]);
  if (back > 0) flow.weights.set(2 * to, back).set(2 * from + 1, back);
  return flow;
}

function assertRates(solver: Solver, variables, rates: number[]) {
  solver.solveAt(0);
  variables.forEach((id, index) => assertAlmostEquals(solver.rateOf(id), rates[index]!, 1e-11));
}

Deno.test("rates on one constraint are in inverse proportion to penalties", () => {
  // a + b = 30 and 1·a = 2·b, so a = 20 and b = 10.
  const solver = solverWith([30]);
  assertRates(solver, [add(solver, over([0])), add(solver, over([0], { penalty: 2 }))], [20, 10]);
});

Deno.test("what a bounded variable leaves goes to the others", () => {
  // A third each would be 30, but a stops at 10: b = c = (90 - 10) / 2.
  const solver = solverWith([90]);
  const variables = [over([0], { bound: 10 }), over([0]), over([0])].map((v) => add(solver, v));
  assertRates(solver, variables, [10, 40, 40]);
});

Deno.test("a removal can overflow a slack constraint off its own route", () => {
  // a and b share 10. c is held to 11 by its bound, which leaves 2 of 18 unused beside b.
  const solver = solverWith([10, 18]);
  const [a, b, c] = [over([0]), over([0, 1]), over([1], { bound: 11 })].map((v) => add(solver, v));
  assertRates(solver, [a!, b!, c!], [5, 5, 11]);
  // Without a, b could have 10, but 10 + 11 > 18: b and c share 18.
  solver.remove(a!);
  assertRates(solver, [b!, c!], [9, 9]);
});

Deno.test("an addition lowers its neighbour and so raises the neighbour's neighbour", () => {
  const solver = solverWith([12, 20]);
  const [a, b] = [over([0, 1]), over([1])].map((v) => add(solver, v));
  assertRates(solver, [a!, b!], [10, 10]);
  // c and a now share 12, so b gets 20 - 6.
  assertRates(solver, [a!, b!, add(solver, over([0]))], [6, 14, 6]);
});

Deno.test("a variable speeds up when the one beside it is done", () => {
  // Both run at 5 until a has its 10, at 2 s. b then has 20 left, at 10 a second.
  const solver = solverWith([10]);
  const a = add(solver, over([0]), 10), b = add(solver, over([0]), 30);
  assertEquals(solver.solveAt(0), 2);
  assert(solver.firstToEnd === a);
  solver.remove(a);
  assertEquals(solver.solveAt(2), 4);
  assert(solver.firstToEnd === b);
});

Deno.test("a crowd on one bottleneck costs a few level changes per departure, not one each", () => {
  // Variable i has i + 1 to do and a link of its own. Between the ends of i - 1 and i, each of the
  // count - i that are left does 1 more, which takes (count - i) / 100 s.
  const count = 20_000;
  const solver = solverWith([100, ...new Array(count).fill(100)]);
  for (let i = 0; i < count; i++) add(solver, over([0, i + 1], { bound: 100 }), i + 1);
  let now = 0;
  for (let i = 0; i < count; i++) {
    now = solver.solveAt(now);
    assertAlmostEquals(now, (i + 1) * (count - i / 2) / 100, now * 1e-12);
    solver.remove(solver.firstToEnd);
  }
  assert(solver.levelChangeCount < 3 * count);
});

Deno.test("crowds that keep taking each other's members have the slow solver's rates", () => {
  // An alltoall whose hosts join one by one.
  const hosts = 12, random = new Random(1);
  const capacities = Array.from({ length: 2 * hosts }, () => random.pick([90, 100, 110]));
  const solver = solverWith(capacities, 3), flows: SlowVariable[] = [], ids = [];
  for (let host = 1; host < hosts; host++) {
    for (let other = 0; other < host; other++) {
      for (const flow of [betweenHosts(host, other, 0), betweenHosts(other, host, 0)]) {
        flows.push(flow);
        ids.push(add(solver, flow));
      }
      assertRates(solver, ids, slowMaxMin(capacities, flows));
    }
  }
});

/** Hosts join an alltoall `gap` seconds apart. `onSolve` gets the flows by their variables. */
function runStaggeredAlltoall(solver: Solver, gap: number, onSolve = (_live, _now: number) => {}) {
  const hosts = solver.byIndex.length / 2, live = new Map();
  for (let now = 0, host = 1; now < Infinity;) {
    while (solver.firstEnd <= now * (1 + 1e-12)) {
      live.delete(solver.firstToEnd);
      solver.remove(solver.firstToEnd);
    }
    if (host < hosts && now >= (host - 1) * gap) {
      for (let other = 0; other < host; other++) {
        for (const flow of [betweenHosts(host, other, 0.05), betweenHosts(other, host, 0.05)]) {
          live.set(add(solver, flow), flow);
        }
      }
      host++;
    }
    const end = solver.solveAt(now);
    onSolve(live, now);
    now = Math.min(end, host < hosts ? (host - 1) * gap : Infinity);
    solver.setDate(now);
  }
}

Deno.test("a group of tied links has the slow solver's rates as hosts come and go", () => {
  const capacities = new Array(2 * 14).fill(100);
  for (const gap of [1e-4, 0.005, 0.02, 0.05]) {
    const solver = solverWith(capacities, 3);
    runStaggeredAlltoall(solver, gap, (live) => {
      const rates = slowMaxMin(capacities, [...live.values()]);
      [...live.keys()].forEach((id, at) =>
        assertAlmostEquals(solver.rateOf(id), rates[at]!, 1e-10)
      );
    });
  }
});

Deno.test("an alltoall whose hosts come one by one costs a few level changes per flow", () => {
  const hosts = 150, solver = solverWith(new Array(2 * hosts).fill(100));
  runStaggeredAlltoall(solver, 0.002);
  assert(solver.levelChangeCount < 5 * hosts ** 2, `${solver.levelChangeCount} changes`);
});

/** The dates at which flows end, in the order of `flows`, which is that of their starts. */
function endDates(solver: Solver, flows) {
  const ends = [], indices = new Map();
  for (let now = 0, next = 0; now < Infinity;) {
    solver.setDate(now);
    while (solver.firstEnd <= now) {
      ends[indices.get(solver.firstToEnd)] = now;
      solver.remove(solver.firstToEnd);
    }
    for (; flows[next]?.start <= now; next++) {
      indices.set(add(solver, flows[next], flows[next].amount), next);
    }
    now = Math.min(solver.solveAt(now), solver.reviewDate, flows[next]?.start ?? Infinity);
  }
  return ends;
}

/** An alltoallv whose hosts come within `spread` seconds, solved exactly and approximately. */
function solveBothWays(random: Random, hosts: number, spread: number, amount: () => number) {
  const arrivals = Array.from({ length: hosts }, () => spread * random.fraction()), flows = [];
  for (let from = 0; from < hosts; from++) {
    for (let to = 0; to < hosts; to++) {
      const start = Math.max(arrivals[from], arrivals[to]);
      if (from !== to) flows.push({ ...betweenHosts(from, to, 0.05), start, amount: amount() });
    }
  }
  flows.sort((one, other) => one.start - other.start);
  return [false, true].map((isApproximate) => {
    const solver = switching(solverWith(new Array(2 * hosts).fill(100)), () => false);
    if (isApproximate) solver.approximate();
    const ends = endDates(solver, flows);
    return { ends, makespan: Math.max(...ends), changeCount: solver.levelChangeCount };
  });
}

Deno.test("an approximate alltoallv ends within 1 % of the exact one, for much less work", () => {
  const amounts = [
    (random) => random.magnitude(1, 1000),
    (random) => 100 + 100 * random.fraction(),
    // The errors that the short flows leave must not last as long as the long ones.
    (random) => random.chance(0.3) ? random.magnitude(1, 10) : 1e4,
  ];
  for (let seed = 0; seed < Number(Deno.env.get("PRONY_TEST_SEEDS") ?? 200) / 32; seed++) {
    const random = new Random(seed), amount = () => amounts[seed % 3](random);
    const [exact, rough] = solveBothWays(random, 44, random.pick([0, 1, 30]), amount);
    assertAlmostEquals(rough.makespan, exact.makespan, exact.makespan / 100, `seed ${seed}`);
    assert(rough.changeCount < exact.changeCount * 0.7, `seed ${seed}`);
  }
});

Deno.test("an approximate run stays exact while that is cheap", () => {
  const random = new Random(1);
  const [exact, rough] = solveBothWays(random, 12, 1, () => random.magnitude(1, 1000));
  assertEquals(rough.ends, exact.ends);
});

/** Few distinct values make exact ties. Many make levels of every size. */
function randomProblem(random: Random) {
  const isTied = random.chance(0.5);
  const value = (low: number, high: number, tied: number[]) =>
    isTied ? random.pick(tied) : random.magnitude(low, high);
  const capacities = Array.from(
    { length: random.pick([1, 3, 8, 20]) },
    () => value(1e6, 1e9, [1e8, 1e8, 2e8, 6e8]),
  );
  const hasBackbone = random.chance(0.4), hasCrossTraffic = random.chance(0.6);
  const variable = (): SlowVariable => {
    const weights = new Map<number, number>(hasBackbone ? [[0, 1]] : []);
    for (let hop = random.integer(0, 5); hop > 0; hop--) {
      const constraint = random.integer(0, capacities.length - 1);
      const weight = hasCrossTraffic && random.chance(0.5) ? 0.05 : 1;
      weights.set(constraint, (weights.get(constraint) ?? 0) + weight);
    }
    const bound = random.chance(0.3) ? value(1e5, 1e9, [1e7, 2.5e7, 5e7]) : 1e9;
    return { weights, penalty: value(1e-6, 1e-3, [1e-5, 1e-5, 2e-5]), bound };
  };
  return { capacities, variable, amount: () => value(16, 1e9, [1e6, 1e6, 2e6, 1e3]) };
}

/** Equal flows between the hosts of one switch, so that groups span links and change them often. */
function tiedProblem(random: Random) {
  const hosts = random.pick([3, 4, 6]), back = random.pick([0, 0.05]);
  const pairs = [];
  for (let from = 0; from < hosts; from++) {
    for (let to = 0; to < from; to++) pairs.push([from, to], [to, from]);
  }
  let count = 0;
  const variable = (): SlowVariable => {
    const [from, to] = pairs[count++ % pairs.length];
    const bound = random.chance(0.1) ? random.pick([1e7, 2.5e7, 5e7]) : 1e9;
    return { ...betweenHosts(from, to, back), bound };
  };
  const capacities = new Array(2 * hosts).fill(1e8);
  return { capacities, variable, amount: () => random.pick([1e6, 1e6, 1e6, 2e6]) };
}

function compareWithSlowTwin(seed: number, isTimeToSwitch) {
  const random = new Random(seed);
  const problem = seed % 2 === 0 ? randomProblem(random) : tiedProblem(random);
  const solver = solverWith(problem.capacities, random.pick([1, 2, 5, 32]));
  switching(solver, (isDense) => isTimeToSwitch(isDense, random, solver));
  const population = random.pick([4, 15, 60]);
  const live = new Map();
  const kept = new Map();
  const drop = (id) => {
    solver.remove(id);
    assert(live.delete(id), `seed ${seed}`);
  };
  /** Takes a variable out, and returns it with the amount that the solver says it has left. */
  const lift = (id) => {
    const variable = live.get(id), left = solver.lift(id);
    assertAlmostEquals(left, variable.left, variable.amount * 1e-7, `seed ${seed}`);
    live.delete(id);
    return { ...variable, left };
  };
  /** A link's users are known to the caller, and a host's are found by the solver. */
  const changeCapacity = (index) => {
    const constraint = solver.byIndex[index], isLink = random.chance(0.5);
    const lifted = [...live.keys()].filter((id) => isLink && live.get(id).weights.has(index))
      .map(lift);
    while (constraint.isInUse) lifted.push(lift(solver.anyUserOf(constraint)));
    assert(live.values().every(({ weights }) => !weights.has(index)), `seed ${seed}`);
    solver.setCapacity(constraint, problem.capacities[index] *= random.pick([0.5, 1, 2]));
    for (const variable of lifted) live.set(add(solver, variable, variable.left), variable);
  };
  const changeChance = random.pick([0, 0.05, 0.4]);
  let now = 0;
  for (let step = 0; step < 120; step++) {
    const burst = live.size < population && random.chance(0.6) ? random.pick([1, 1, 3, 12]) : 0;
    for (let count = 0; count < burst; count++) {
      const model = kept.size > 0 && random.chance(0.4) ? random.pick([...kept.keys()]) : 0;
      const variable = kept.get(model) ?? problem.variable(), amount = problem.amount();
      const id = model ? solver.variables.repeat(model, amount) : add(solver, variable, amount);
      assert(!live.has(id), `seed ${seed}`);
      live.set(id, { ...variable, amount, left: amount });
      if (model) solver.start(id);
      else if (random.chance(0.3)) {
        id.isKept = true;
        kept.set(id, variable);
      }
    }
    for (const id of [...kept.keys()].filter(() => random.chance(0.05))) {
      solver.variables.forget(id);
      kept.delete(id);
    }
    while (live.size > 0 && random.chance(0.25)) drop(random.pick([...live.keys()]));
    while (random.chance(changeChance)) {
      changeCapacity(random.integer(0, problem.capacities.length - 1));
    }
    const date = solver.solveAt(now);
    const entries = [...live], rates = slowMaxMin(problem.capacities, [...live.values()]);
    entries.forEach(([id], index) =>
      assertAlmostEquals(solver.rateOf(id), rates[index]!, rates[index]! * 1e-9, `seed ${seed}`)
    );
    if (live.size === 0) {
      assertEquals(date, Infinity);
      continue;
    }
    const slowDate = now + Math.min(...entries.map(([, { left }], index) => left / rates[index]!));
    assertAlmostEquals(date, slowDate, slowDate * 1e-9, `seed ${seed}`);
    const later = random.chance(0.7) ? date : now + random.fraction() * (date - now);
    entries.forEach(([, variable], index) => variable.left -= rates[index]! * (later - now));
    now = later;
    solver.setDate(now);
    while (solver.firstEnd <= now) {
      const done = solver.firstToEnd;
      const rate = rates[entries.findIndex(([id]) => id === done)]!;
      assertAlmostEquals(live.get(done)!.left / rate, 0, now * 1e-9, `seed ${seed}`);
      drop(done);
    }
  }
}

for (
  const [methods, isTimeToSwitch] of Object.entries({
    "the sparse method": () => false,
    "the dense method": (isDense, random) => !isDense && random.chance(0.9),
    "methods that take turns": (_isDense, random) => random.chance(0.15),
    "a dense method that gives up": (isDense, random, solver) => {
      solver.dense.matrix.isFit = random.chance(0.5);
      return !isDense;
    },
  })
) {
  Deno.test(`random changes give the slow solver's rates and dates under ${methods}`, () => {
    const seedCount = Number(Deno.env.get("PRONY_TEST_SEEDS") ?? 200);
    for (let seed = 0; seed < seedCount; seed++) compareWithSlowTwin(seed, isTimeToSwitch);
  });
}

/** An alltoall of unequal sizes on one switch, in which hosts come 0.01 s apart. */
function unequalAlltoall(hosts: number, bound = (_random) => 1000) {
  const random = new Random(hosts), flows = [];
  for (let host = 1; host < hosts; host++) {
    for (let other = 0; other < host; other++) {
      for (const flow of [betweenHosts(host, other, 0.05), betweenHosts(other, host, 0.05)]) {
        const amount = random.magnitude(1, 1000);
        flows.push({ ...flow, bound: bound(random), start: host / 100, amount });
      }
    }
  }
  return flows;
}

for (
  const [crowd, flows, mostChanges] of [
    ["sets far fewer levels", unequalAlltoall(40), 0.5],
    [
      "with more bounds than the dense method takes sets few more levels",
      unequalAlltoall(40, (random) => random.magnitude(10, 1000)),
      1.2,
    ],
  ]
) {
  Deno.test(`a crowd ${crowd} than under the sparse method alone, and ends alike`, () => {
    const capacities = new Array(2 * 40).fill(100);
    const free = solverWith(capacities), sparse = switching(solverWith(capacities), () => false);
    const expected = endDates(sparse, flows);
    endDates(free, flows).forEach((end, at) => assertAlmostEquals(end, expected[at], end * 1e-9));
    assert(free.levelChangeCount < mostChanges * sparse.levelChangeCount);
  });
}

Deno.test("crowds on many links, whose passes have several stages, end alike under both methods", () => {
  let mostStages = 0;
  for (let seed = 0; seed < Number(Deno.env.get("PRONY_TEST_SEEDS") ?? 200) / 25; seed++) {
    const random = new Random(seed), isTied = seed % 2 === 0, gap = random.pick([0, 1e-3, 0.004]);
    const capacities = Array.from({ length: 160 }, () => isTied ? 100 : random.magnitude(50, 400));
    const flows = Array.from({ length: 1200 }, (_, index) => {
      const route = Array.from({ length: 4 }, () => random.integer(0, capacities.length - 1));
      return {
        weights: new Map(route.map((link, hop) => [link, hop < 2 ? 1 : 0.05])),
        penalty: isTied ? 1 : random.pick([1, 2, 3]),
        bound: random.chance(0.1) ? random.pick([2, 5, 10]) : 1000,
        amount: isTied ? random.pick([10, 20]) : random.magnitude(1, 100),
        start: index * gap,
      };
    });
    const expected = endDates(switching(solverWith(capacities), () => false), flows);
    const dense = switching(solverWith(capacities), (isDense) => !isDense);
    endDates(dense, flows).forEach((end, at) =>
      assertAlmostEquals(end, expected[at], end * 1e-9, `seed ${seed}`)
    );
    mostStages = Math.max(mostStages, dense.dense.pass.stages.length);
  }
  assert(mostStages > 2);
});

Deno.test("random crowds with bounds and ties end within 1 % when they are approximated", () => {
  for (let seed = 0; seed < Number(Deno.env.get("PRONY_TEST_SEEDS") ?? 200) / 10; seed++) {
    const random = new Random(seed), gap = random.pick([0, 0.001, 0.05]);
    const problem = seed % 2 === 0 ? randomProblem(random) : tiedProblem(random);
    const flows = Array.from(
      { length: 600 },
      (_, index) => ({ ...problem.variable(), amount: problem.amount(), start: index * gap }),
    );
    const threshold = random.pick([2, 32]);
    const [exact, rough] = [false, true].map((isApproximate) => {
      const solver = solverWith(problem.capacities, threshold);
      // So much work done makes it give margins from the first solve on.
      solver.sparse.balancer.levelChangeCount = 1e9;
      if (isApproximate) solver.approximate();
      return Math.max(...endDates(solver, flows));
    });
    assertAlmostEquals(rough, exact, exact / 100, `seed ${seed}`);
  }
});
