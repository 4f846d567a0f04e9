import { Constraint, Variable } from "../records.ts";
import { Column } from "./column.ts";
import { Members } from "./members.ts";
import { Row } from "./row.ts";
import { SlotList, Slots } from "./slots.ts";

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
  readonly users: SlotList = new SlotList();
  /** Some that other limits have lately taken from it. They often come back. */
  readonly lost: SlotList = new SlotList();
  readonly row: Row = new Row();
  readonly members: Members;

  constructor(readonly column: Column, slots: Slots) {
    super();
    this.members = new Members(column.index, slots);
    this.tag = column.index;
  }

  /** In a pass: whether others hold some of the variables that still rise on it. */
  get lacksMembers(): boolean {
    const column = this.column;
    return this.row.at(column) < column.risingSum - column.noise;
  }
}
