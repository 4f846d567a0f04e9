/** `split` and `dup`: the engine times their messages, and here the ranks get what they make. */

import { ActionKind, divide, type Wish } from "../../mpi/mod.ts";
import type { Part } from "./collectives.ts";
import type { Rank } from "./rank.ts";
import type { Rounds } from "./rounds.ts";

/** `open` turns the copy into the call's result. */
export function duplication<Result>(
  owner: Rank,
  parent: Rounds,
  open: (made: Rounds) => Result,
): Part<Result> {
  const everyone = () => Array.from({ length: parent.size }, (_, position) => position);
  return {
    kind: ActionKind.CommDup,
    name: "dup",
    count() {},
    result: (round) => open((round.made ??= [subsetOf(owner, parent, everyone())])[0]!),
  };
}

/** `open` turns the rank's own communicator into the call's result. */
export function division<Result>(
  owner: Rank,
  parent: Rounds,
  wish: Wish,
  open: (made: Rounds) => Result,
): Part<Result | undefined> {
  return {
    kind: ActionKind.CommSplit,
    name: "split",
    value: wish,
    count: (action) => Object.assign(action, wish),
    result(round) {
      if (wish.color < 0) return undefined;
      round.made ??= subsetsOf(owner, parent, round.values as Wish[]);
      return open(round.made[parent.positionOf(owner.number)]!);
    },
  };
}

/** By position in the parent. */
function subsetsOf(owner: Rank, parent: Rounds, wishes: readonly Wish[]): (Rounds | undefined)[] {
  const made = new Array<Rounds | undefined>(parent.size).fill(undefined);
  for (const positions of divide(wishes)) {
    const rounds = subsetOf(owner, parent, positions);
    for (const position of positions) made[position] = rounds;
  }
  return made;
}

function subsetOf({ world }: Rank, { group }: Rounds, positions: readonly number[]): Rounds {
  return world.newRounds(Int32Array.from(positions, (at) => group?.members[at] ?? at));
}
