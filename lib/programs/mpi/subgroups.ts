/** `split` and `dup`, with the messages by which SimGrid makes a communicator. */

import { ActionKind } from "../../mpi/mod.ts";
import { type Call, inStages } from "./call.ts";
import { counted, type Part } from "./collectives.ts";
import { Operation } from "./operation.ts";
import type { Rank } from "./rank.ts";
import type { Round, Rounds } from "./rounds.ts";

/** A color and a key, as two `int`s. */
const WISH_BYTES = 8;
/** The address of a group. */
const ANSWER_BYTES = 8;
/** The number of a new communicator. */
const ID_BYTES = 4;
/** The result of a stage. */
const NOTHING = () => {};

/** What a rank asks of a `split`. */
interface Wish {
  readonly color: number | null;
  readonly key: number;
}

/** The first rank broadcasts the copy's number. `open` turns the copy into the call's result. */
export function duplication<Result>(
  owner: Rank,
  parent: Rounds,
  open: (made: Rounds) => Result,
): Call<Result> {
  const result = (round: Round) => open((round.made ??= [twinOf(owner, parent)])[0]!);
  return owner.partIn(parent, naming("dup", result));
}

/**
 * The first rank gathers the wishes and answers the ranks of each color in turn. Each new
 * communicator then broadcasts its number. `open` turns the rank's own into the call's result.
 */
export function division<Result>(
  owner: Rank,
  parent: Rounds,
  wish: Wish,
  open: (made: Rounds) => Result,
): Call<Result | undefined> {
  const position = parent.positionOf(owner.number);
  const gathering = owner.partIn(parent, {
    kind: ActionKind.Gatherv,
    name: "split",
    value: wish,
    count(action) {
      action.sendCount = WISH_BYTES;
      action.receiveCounts.fill(position === 0 ? WISH_BYTES : 0);
    },
    result: NOTHING,
  });
  const round = gathering.round!;
  function* rest(): Generator<Call> {
    if (position === 0) yield* answering(owner, parent, round);
    if (wish.color === null) return;
    if (position > 0) {
      yield owner.posting(ActionKind.Recv, answer("receive", owner, parent, 0), NOTHING);
    }
    yield owner.partIn(round.made![position]!, naming("split", NOTHING));
  }
  return inStages(gathering, rest(), () => {
    return wish.color === null ? undefined : open(round.made![position]!);
  });
}

function* answering(owner: Rank, parent: Rounds, round: Round): Generator<Call> {
  const wishes = round.values as Wish[];
  const made = round.made = new Array<Rounds | undefined>(parent.size).fill(undefined);
  for (const [color, positions] of Map.groupBy(wishes.keys(), (at) => wishes[at]!.color)) {
    if (color === null) continue;
    positions.sort((one, other) => wishes[one]!.key - wishes[other]!.key);
    const rounds = subsetOf(owner, parent, positions);
    for (const position of positions) made[position] = rounds;
    const sends = positions.filter((at) => at > 0).map((at) => answer("send", owner, parent, at));
    for (const send of sends) yield owner.posting(ActionKind.Isend, send, NOTHING);
    if (sends.length > 0) yield owner.waitingForAll(sends);
  }
}

function answer(kind: Operation["kind"], owner: Rank, parent: Rounds, peer: number): Operation {
  const group = parent.aside ??= twinOf(owner, parent).group!;
  return new Operation(kind, group, owner.number, group.members[peer]!, 0, ANSWER_BYTES);
}

function naming<Result>(name: string, result: (round: Round) => Result): Part<Result> {
  return { kind: ActionKind.Bcast, name, count: counted(ID_BYTES), result };
}

function twinOf(owner: Rank, parent: Rounds): Rounds {
  return subsetOf(owner, parent, Array.from({ length: parent.size }, (_, position) => position));
}

function subsetOf({ world }: Rank, { group }: Rounds, positions: readonly number[]): Rounds {
  return world.newRounds(Int32Array.from(positions, (at) => group?.members[at] ?? at));
}
