import { assertAlmostEquals, assertEquals } from "@std/assert";
import { weighByClassicShare } from "../../../lib/batch/schedulers/slurm/priority/classic_share.ts";
import { rankByFairTree } from "../../../lib/batch/schedulers/slurm/priority/fair_tree.ts";
import { ShareTree } from "../../../lib/batch/schedulers/slurm/priority/share_tree.ts";
import { Decay, Usage } from "../../../lib/batch/schedulers/slurm/priority/usage.ts";
import { EPOCH, FOUR_NODES, startsOf, wide } from "./support.ts";

const DAY = 86_400;

/** Each row is `[name, parent, shares, usage]`. Accounts are in upper case. */
function factorsOf(weigh, rows) {
  const all = [["ROOT", undefined, 1], ...rows],
    indexOf = (name) => all.findIndex(([it]) => it === name);
  const usageOf = ([name, , , own = 0]) =>
    all.filter(([, parent]) => parent === name).reduce((sum, row) => sum + usageOf(row), own);
  const associations = all.map((row) => {
    const [name, parent, shares] = row, isUser = name !== name.toUpperCase();
    const names = isUser ? { account: parent, user: name } : { account: name };
    return { ...names, parent: parent && indexOf(parent), shares, initialUsage: usageOf(row) };
  });
  const tree = new ShareTree(associations, new Decay(undefined, 0));
  tree.sumUsage(0);
  weigh(tree);
  const users = tree.members.filter(({ association }) => association.user);
  return Object.fromEntries(users.map(({ association, factor }) => [association.user, factor]));
}

Deno.test("Fair Tree ranks all of a better account above all of a worse one", () => {
  // A has 3/4 of the shares for 100/140 of the usage, and B 1/4 for 40/140: 1.05 against 0.875.
  const rows = [["A", "ROOT", 3], ["B", "ROOT", 1], ["a1", "A", 1, 99], ["a2", "A", 1, 1]];
  assertEquals(
    factorsOf(rankByFairTree, [...rows, ["b1", "B", 1, 0], ["b2", "B", 1, 40]]),
    { a2: 4 / 4, a1: 3 / 4, b1: 2 / 4, b2: 1 / 4 },
  );
});

Deno.test("in Fair Tree, tied users share a rank and tied accounts pool their children", () => {
  const accounts = [["A", "ROOT", 1], ["B", "ROOT", 1]];
  // Levels: a1 0.5/0.1, b1 and b2 0.5/0.5, a2 0.5/0.9.
  const users = [["a1", "A", 1, 1], ["a2", "A", 1, 9], ["b1", "B", 1, 5], ["b2", "B", 1, 5]];
  assertEquals(
    factorsOf(rankByFairTree, [...accounts, ...users]),
    { a1: 4 / 4, b1: 3 / 4, b2: 3 / 4, a2: 1 / 4 },
  );
});

Deno.test("Fairshare=parent ranks a user first, and dissolves an account", () => {
  const rows = [["A", "ROOT", 1], ["SUB", "A", "parent"], ["boss", "A", "parent", 90]];
  assertEquals(
    factorsOf(rankByFairTree, [...rows, ["a", "A", 1, 8], ["s", "SUB", 1, 2], ["none", "A", 0]]),
    { boss: 4 / 4, s: 3 / 4, a: 2 / 4, none: 1 / 4 },
  );
});

Deno.test("classic fair share moves a user's usage towards the account's", () => {
  const rows = [["A", "ROOT", 3], ["B", "ROOT", 1], ["a1", "A", 1, 20], ["a2", "A", 2, 30], [
    "b",
    "B",
    "parent",
    50,
  ]];
  const { a1, a2, b } = factorsOf((tree) => weighByClassicShare(tree, 2), rows);
  // a1: U = 0.2 + (0.5 - 0.2) / 3 and S = 0.75 / 3. a2: U = 0.3 + 0.2 * 2/3 and S = 0.5.
  assertAlmostEquals(a1, 2 ** (-0.3 / 0.25 / 2));
  assertAlmostEquals(a2, 2 ** (-(1.3 / 3) / 0.5 / 2));
  assertAlmostEquals(b, 2 ** (-0.5 / 0.25 / 2));
});

Deno.test("usage halves at each half-life, also while it grows", () => {
  const usage = new Usage(new Decay({ halfLifeSeconds: 100 }, 0), 80);
  usage.noteJob(100, 3, 1);
  usage.noteJob(200, 3, -1);
  assertAlmostEquals(usage.at(300), 80 / 8 + 3 * 100 / Math.LN2 / 2 / 2, 1e-9);
});

Deno.test("usage is cleared by the calendar", () => {
  // From Thursday 1 January, 10 April is day 99, and the Sunday before it is day 94.
  const lastDays = { daily: 99, weekly: 94, monthly: 90, quarterly: 90, yearly: 0 };
  for (const [usageResetPeriod, day] of Object.entries(lastDays)) {
    const usage = new Usage(new Decay({ halfLifeSeconds: Infinity, usageResetPeriod }, EPOCH));
    usage.noteJob(0, 1, 1);
    assertEquals(usage.at(99.5 * DAY), (99.5 - day) * DAY, usageResetPeriod);
  }
});

/** Of two jobs that wait behind a first one and cannot run together, the id of the one that wins. */
async function winnerOf(weights, second, third, rest = {}) {
  const conf = `PriorityType=priority/multifactor\nPriorityCalcPeriod=1\n${weights}`;
  const jobs = [
    wide(4, { user: "bob" }),
    wide(3, { at: 1, ...second }),
    wide(3, { at: 2, ...third }),
  ];
  const starts = await startsOf({ conf, jobs, ...rest });
  return starts.indexOf(101) + 1;
}

Deno.test("each factor can turn the order of arrival", async () => {
  assertEquals(await winnerOf("", {}, {}), 2);
  assertEquals(await winnerOf("", { options: "--nice=5" }, {}), 2, "no priority is below 1");
  assertEquals(await winnerOf("PriorityWeightPartition=100", { options: "--nice=5" }, {}), 3);
  assertEquals(await winnerOf("PriorityWeightJobSize=1000", {}, wide(4)), 3);
  assertEquals(
    await winnerOf("PriorityWeightJobSize=1000\nPriorityFavorSmall=YES", {}, wide(2)),
    3,
  );
  const byTime = "PriorityWeightJobSize=1000\nPriorityFlags=SMALL_RELATIVE_TO_TIME";
  assertEquals(await winnerOf(byTime, {}, { minutes: 5 }), 3);
  assertEquals(await winnerOf("PriorityWeightTRES=CPU=1000", { cpus: 9 }, {}), 3);
  const qos = "Name|Priority\nnormal|1\nhigh|2";
  assertEquals(await winnerOf("PriorityWeightQOS=10", {}, { qos: "high" }, { qos }), 3);
  const associations = "Account|User|Priority\nlab|ann|1\nlab|cy|2";
  assertEquals(await winnerOf("PriorityWeightAssoc=10", {}, { user: "cy" }, { associations }), 3);
  const machine = `${FOUR_NODES}\nPartitionName=fast Nodes=ALL PriorityJobFactor=2`;
  assertEquals(
    await winnerOf("PriorityWeightPartition=10", {}, { partition: "fast" }, { machine }),
    3,
  );
});

Deno.test("an exclusive job's size counts whole nodes from its first refresh on", async () => {
  // Both ask for 3 nodes, job 2 with 3 CPUs and job 3 with 11. Whole, job 2 has 12.
  const jobs = [{ cpus: 3, options: "--exclusive" }, { cpus: 11 }],
    weights = "PriorityWeightJobSize=1000";
  assertEquals(await winnerOf(weights, ...jobs), 2);
  assertEquals(await winnerOf(`${weights}\nPriorityCalcPeriod=5`, ...jobs), 3);
});

Deno.test("age counts as of the last refresh, against the other factors", async () => {
  // At the refresh of 60 s job 2 is 59 s old, of 10 minutes, and job 3 has not come.
  const qos = "Name|Priority\nnormal|0\nhigh|1", late = { at: 90, qos: "high" };
  const weights = (weight) =>
    `PriorityMaxAge=10\nPriorityWeightAge=600\nPriorityWeightQOS=${weight}`;
  assertEquals(await winnerOf(weights(58), {}, late, { qos }), 2);
  assertEquals(await winnerOf(weights(60), {}, late, { qos }), 3);
});

Deno.test("a running job's usage counts against its user, by the QOS's factor", async () => {
  const weights = "PriorityWeightFairshare=1000", users = [{ user: "bob" }, { user: "ann" }];
  assertEquals(await winnerOf(weights, ...users), 3);
  assertEquals(await winnerOf(`${weights}\nPriorityFlags=NO_FAIR_TREE`, ...users), 3);
  assertEquals(await winnerOf(weights, ...users, { qos: "Name|UsageFactor\nnormal|0" }), 2);
  const machine = `${FOUR_NODES} TRESBillingWeights=CPU=0`;
  assertEquals(await winnerOf(weights, ...users, { machine }), 2);
});
