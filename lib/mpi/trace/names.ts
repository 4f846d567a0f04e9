/** The names that a trace gives to actions. */

import { suggestion } from "../../base/mod.ts";
import { ACTION_NAMES, ActionKind } from "../action.ts";
import { quote } from "./text.ts";

const NAMES_OF_2018: Readonly<Record<string, ActionKind>> = {
  Isend: ActionKind.Isend,
  Irecv: ActionKind.Irecv,
  waitAll: ActionKind.WaitAll,
  allReduce: ActionKind.Allreduce,
  allToAll: ActionKind.Alltoall,
  allToAllV: ActionKind.Alltoallv,
  allGather: ActionKind.Allgather,
  allGatherV: ActionKind.Allgatherv,
  gatherV: ActionKind.Gatherv,
  scatterV: ActionKind.Scatterv,
  reduceScatter: ActionKind.ReduceScatter,
};
const CURRENT_NAMES = ACTION_NAMES.slice(0, ActionKind.ReduceScatter + 1);
const GROUP_NAMES = ["prony_comm", "prony_use"];
const FREE_NAMES = ["comm_size", "comm_split", "comm_dup", "location"];

/** Today's names, in the order of their kinds; our own; those of 2018; lines that cost nothing. */
export const NAMES: readonly string[] = [
  ...CURRENT_NAMES,
  ...GROUP_NAMES,
  ...Object.keys(NAMES_OF_2018),
  ...FREE_NAMES,
];
export const DEFINE_GROUP = CURRENT_NAMES.length;
export const USE_GROUP = DEFINE_GROUP + 1;
export const FIRST_NAME_OF_2018 = USE_GROUP + 1;
export const FIRST_FREE_NAME = NAMES.length - FREE_NAMES.length;
export const SPLIT = NAMES.indexOf("comm_split");
export const KIND_OF_NAME = Uint8Array.from(NAMES, (name, id) => NAMES_OF_2018[name] ?? id);

/**
 * The names as a tree of letters, which recognises one exactly in a single pass. Node n's child for
 * a byte from 64 to 127 is at `64 * n + byte - 64`. Node 0 is the dead end and node 1 the root.
 */
export const { CHILD_NODES, NAME_AT_NODE } = buildLetterTree();

function buildLetterTree(): { CHILD_NODES: Uint8Array; NAME_AT_NODE: Int8Array } {
  const children = new Uint8Array(256 * 64);
  const names = new Int8Array(256).fill(-1);
  let lastNode = 1;
  NAMES.forEach((name, id) => {
    let node = 1;
    for (const letter of name) {
      node = children[64 * node + letter.charCodeAt(0) - 64] ||= ++lastNode;
    }
    names[node] = id;
  });
  return { CHILD_NODES: children, NAME_AT_NODE: names };
}

/** What SimGrid records and no replay can follow: the names, what they are, and what to do. */
const REFUSALS: readonly (readonly [RegExp, string, string])[] = [
  [/^(ISsend|ibsend)$/, "this mode of sending", 'write "isend", whose size then sets the mode'],
  [/^bsend$/, "a buffered send", 'write "send", and raise smpi/send-is-detached-thresh above it'],
  [
    /^test(all|any|some)$/,
    "a test that names no request",
    "use MPI_Test or a wait and record again",
  ],
  [/^Start(all)?$/, "a persistent request", "use MPI_Isend and MPI_Irecv and record again"],
  [
    /^i(barrier|bcast|(all)?reduce|reducescatter|(ex)?scan|(alltoall|(all)?gather|scatter)v?)$/,
    "a non-blocking collective",
    "use the blocking one and record again",
  ],
  [
    /^(Win_\w+|R?(get|put|accumulate|get_accumulate)|Compare_and_swap)$/i,
    "one-sided communication",
    "use messages and record again",
  ],
  [/^IO$/, "MPI-IO", 'write "sleep SECONDS" in its place'],
];

export function unknownActionMessage(name: string): string {
  if (name === "") return "The action is missing: a line reads RANK ACTION ARGUMENTS";
  const refusal = REFUSALS.find(([names]) => names.test(name));
  if (refusal) return `Cannot replay ${quote(name)}: ${refusal[1]} is not modelled, ${refusal[2]}`;
  const fix = suggestion(name.slice(0, 40), NAMES) || `: use one of ${CURRENT_NAMES.join(", ")}`;
  return `Unknown action ${quote(name)}${fix}`;
}
