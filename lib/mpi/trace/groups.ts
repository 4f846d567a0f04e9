/** The two lines by which a trace speaks of communicators. SimGrid has nothing like them. */

import { type Action, ACTIONS } from "../action.ts";
import { expandRuns, Group } from "../group.ts";
import type { Arguments } from "./arguments.ts";
import { DEFINE_GROUP, NAMES, USE_GROUP } from "./names.ts";

const MAX_ID = 2 ** 29;

export class GroupLines {
  /** By id, with the numbers that spelled it first, since every member repeats them. */
  readonly #defined = new Map<number, { group: Group; spelling: string; place: string }>();
  /** By rank. */
  readonly #current: (Group | undefined)[];

  constructor(private readonly line: Arguments) {
    this.#current = new Array(line.rankCount).fill(undefined);
  }

  /** Takes in the line last read. Returns false if it is an action, which then has its group. */
  absorb(action: Action): boolean {
    const { name, rank } = this.line.tokens;
    if (name === DEFINE_GROUP) this.#define();
    else if (name === USE_GROUP) this.#current[rank] = this.#find();
    else {
      action.use(this.#current[rank]);
      this.line.memberCount = action.sendCounts.length;
      return false;
    }
    return true;
  }

  /** Refuses a decoded action that names a rank outside its group. */
  checkPeers({ kind, group, source, destination }: Action): void {
    if (group === undefined) return;
    const { sends, receives } = ACTIONS[kind];
    const peers = [receives ? source : -1, sends ? destination : -1];
    const stranger = peers.find((peer) => peer >= 0 && group.positionOf(peer) < 0);
    if (stranger === undefined) return;
    throw this.line.tokens.fault(
      `Rank ${stranger} is not in communicator ${group.id}: name a peer by its rank in the trace`,
    );
  }

  #define(): void {
    const { tokens } = this.line, { argumentCount, values, place } = tokens;
    if (argumentCount < 4 || argumentCount % 3 !== 1) {
      throw this.line.wrongNumber("ID FIRST COUNT STEP [FIRST COUNT STEP]...");
    }
    const id = values[0]!, runs = values.subarray(1, argumentCount), spelling = runs.join();
    if (!Number.isInteger(id) || id < 1 || id > MAX_ID) {
      throw tokens.fault(`A communicator cannot be numbered ${id}: give 1 to ${MAX_ID}`);
    }
    const known = this.#defined.get(id);
    if (known?.spelling === spelling) return;
    const group = new Group(id, expandRuns(runs, this.line.rankCount, (it) => tokens.fault(it)));
    if (!group.isDistinct) throw tokens.fault(`Communicator ${id} has a rank twice: list it once`);
    if (known === undefined) {
      this.#defined.set(id, { group, spelling, place: `${place.file}:${place.line}` });
    } else if (known.group.members.join() !== group.members.join()) {
      throw tokens.fault(
        `Communicator ${id} has other ranks at ${known.place}: give each its own number`,
      );
    }
  }

  #find(): Group | undefined {
    const { tokens } = this.line;
    this.line.expect(1, 1, "ID");
    const id = tokens.values[0]!, group = this.#defined.get(id)?.group;
    if (id === 0 || (group !== undefined && group.positionOf(tokens.rank) >= 0)) return group;
    throw tokens.fault(
      `Rank ${tokens.rank} is in no communicator ${id}: ` +
        `list it in a "${NAMES[DEFINE_GROUP]} ${id}" line of its own before this one`,
    );
  }
}
