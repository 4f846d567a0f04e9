import { assertEquals } from "@std/assert";
import { ACTION_NAMES, ActionKind, ACTIONS } from "../../lib/mpi/action.ts";
import { Group } from "../../lib/mpi/group.ts";
import { finishesOf, type Step } from "../mpi/scripted.ts";
import { testWithPeer } from "../support/peers.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { worstDifference } from "./comparison.ts";
import { buildProgram, PLATFORM, runLive } from "./live_collectives.ts";

const RANK_COUNT = 11;
const NON_BLOCKING = [
  ...["ibcast", "ireduce", "iallreduce", "iscan", "iexscan", "ialltoall", "ialltoallv"],
  ...["iallgather", "iallgatherv", "igather", "igatherv", "iscatter", "iscatterv"],
  "ireducescatter",
];

/** The arguments of `overlap.c`, and settings. */
const CASES: [string, ...string[]][] = [
  ...NON_BLOCKING.map((name): [string] => [
    `sleep 20 ${name} 3000 sleep 3 ${name} 70001 allreduce 8 wait 1 sleep 9 wait 0`,
  ]),
  ["ibcast 90000 iallreduce 500 ialltoall 80000 wait 2 wait 0 wait 1", "smpi/coll-selector:ompi"],
  ["sleep 5 iallgather 100 sleep 90 wait 0", "smpi/ois:0:2e-6:1e-9", "smpi/or:0:3e-6:0"],
  ["sleep 9 comm_dup 0 sleep 2 comm_create 0 comm_cart 0 ibcast 70003 wait 0"],
  ["sleep 9 comm_split 2 iallreduce 8000 wait 0 sleep 4 comm_split 3 allreduce 8"],
  ["sleep 9 comm_split 3 comm_dup 0", "smpi/coll-selector:ompi", "smpi/send-is-detached-thresh:0"],
];

/** What `overlap.c` does on one rank. Equal lists of members share a group. */
function stepsOf(words: string[], worldRank: number, groups: Map<string, Group>): Step[] {
  const steps: Step[] = [];
  let members = Array.from({ length: RANK_COUNT }, (_, rank) => rank);
  let group: Group | undefined, postCount = 0;
  for (let at = 0; at < words.length; at += 2) {
    const name = words[at]!, n = Number(words[at + 1]), rank = members.indexOf(worldRank);
    const kind: ActionKind = ACTION_NAMES.indexOf(name.replace("cart", "create"));
    if (kind === ActionKind.Sleep) steps.push({ kind, amount: n * (1 + worldRank * 5 % 7) / 1e6 });
    else if (kind === ActionKind.Wait) steps.push({ kind, requestId: n + 1 });
    else if (name.startsWith("comm_")) {
      if (kind !== ActionKind.CommDup) members = members.slice(0, -1);
      const isMember = members.includes(worldRank);
      if (kind === ActionKind.CommSplit) members = members.filter((_, it) => it % n === rank % n);
      if (name === "comm_split" || name === "comm_create") members.reverse();
      const key = `${at} ${members}`;
      if (!groups.has(key)) groups.set(key, new Group(groups.size + 1, Int32Array.from(members)));
      const made = isMember ? groups.get(key) : undefined;
      steps.push({ kind, group, made, color: isMember ? rank % n : -1, key: -rank });
      if (!isMember) break;
      group = made;
    } else {
      const counts = Float64Array.from(members, (_, peer) => n + 100 * peer);
      const own = ACTIONS[kind].hasLists ? n + 100 * rank : n;
      steps.push({
        ...{ kind, group, sendCount: own, receiveCount: own, sendCounts: counts },
        root: ACTIONS[kind].hasRoot ? n % members.length : 0,
        receiveCounts: kind === ActionKind.Ialltoallv ? counts.map(() => own) : counts,
        requestId: ACTIONS[kind].opensRequest ? ++postCount : 0,
      });
    }
  }
  return steps;
}

testWithPeer(
  ["smpicc", "smpirun"],
  "non-blocking collectives and new communicators take as long as in SimGrid",
  async () => {
    using folder = new TemporaryFolder();
    const program = await buildProgram(folder, "overlap");
    const platform = folder.write("platform.xml", PLATFORM);
    const hosts = Array.from({ length: RANK_COUNT }, (_, rank) => rank);
    const disagreements = [];
    for (const [calls, ...settings] of CASES) {
      const words = calls.split(" "), groups = new Map<string, Group>();
      const { rows, cfg } = await runLive(folder, [program, ...words], hosts, settings);
      const theirs = rows.sort(([a], [b]) => a! - b!).map(([, finish]) => ({ finish: finish! }));
      const ours = finishesOf(platform, hosts.map((rank) => stepsOf(words, rank, groups)), cfg);
      const detail = worstDifference(ours.map((finish) => ({ finish })), theirs);
      if (detail) disagreements.push(`${calls}: ${detail}`);
    }
    assertEquals(disagreements, []);
  },
);
