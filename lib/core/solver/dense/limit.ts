import { grown, int, Ints, newInts } from "../../memory.ts";
import { Constraint, Variable } from "../records.ts";
import { Column } from "./column.ts";
import { Members } from "./members.ts";
import { Row } from "./row.ts";
import { Slots } from "./slots.ts";

/**
 * What can hold variables back: a constraint, or a bound that some have in common. As a variable it
 * is the clock of its members, its tag is its index, and it `isChanged` once they are others.
 */
export class Limit extends Variable {
  /** None for a bound. */
  constraint: Constraint | null = null;
  /** The level at which the load of its members is reserved. */
  ceiling: number = 0;
  /** The slots of the variables that it applies to, or did before they ended. */
  users: Ints = newInts(6);
  userCount: int = 0;
  readonly row: Row = new Row();
  readonly members: Members;

  constructor(readonly column: Column, slots: Slots) {
    super();
    this.members = new Members(column.index, slots);
    this.tag = column.index;
  }

  addUser(slot: int): void {
    if (this.userCount === this.users.length) {
      this.users = grown(this.users, 2 * this.userCount + 2);
    }
    this.users[this.userCount++] = slot;
  }
}
