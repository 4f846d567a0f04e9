import { List } from "../../collections/list.ts";
import { int } from "../../memory.ts";
import { Constraint } from "../records.ts";
import { Column } from "./column.ts";
import { Limit } from "./limit.ts";
import { ENDED, Slots } from "./slots.ts";

export const MOST_LIMITS: int = 4096;
const MOST_BOUNDS: int = 256;

/** The limits that variables have met, numbered from behind `ENDED`. */
export class Limits {
  count: int = ENDED + 1;
  readonly bounds: List<Limit> = new List<Limit>();
  /** By index. There may be more than are in use. */
  readonly columns: List<Column> = new List<Column>();
  private readonly all: List<Limit> = new List<Limit>();

  constructor(private readonly slots: Slots) {}

  get areTooMany(): boolean {
    return this.count > MOST_LIMITS || this.bounds.length > MOST_BOUNDS;
  }

  at(index: int): Limit {
    return this.all.at(index);
  }

  ofConstraint(constraint: Constraint): Limit {
    if (constraint.limitIndex === ENDED) {
      constraint.limitIndex = this.add(constraint, Infinity).column.index;
    }
    return this.at(constraint.limitIndex);
  }

  ofBound(boundLevel: number): Limit {
    const bounds = this.bounds;
    for (let index = bounds.length - 1; index >= 0; index--) {
      if (bounds.at(index).column.boundLevel === boundLevel) return bounds.at(index);
    }
    bounds.push(this.add(null, boundLevel));
    return bounds.at(bounds.length - 1);
  }

  clear(): void {
    for (let index = ENDED + 1; index < this.count; index++) {
      const constraint = this.at(index).constraint;
      if (constraint !== null) constraint.limitIndex = ENDED;
    }
    this.count = ENDED + 1;
    this.bounds.length = 0;
  }

  private add(constraint: Constraint | null, boundLevel: number): Limit {
    if (this.count >= this.all.length) this.grow(2 * this.count + 30);
    const limit = this.at(this.count++);
    limit.constraint = constraint;
    limit.users.length = limit.lost.length = 0;
    limit.row.clear();
    limit.column.reset(constraint === null ? Infinity : constraint.capacity, boundLevel);
    return limit;
  }

  /** The columns are made first, so that they lie side by side in memory. */
  private grow(length: int): void {
    const columns = this.columns, all = this.all;
    while (columns.length < length) columns.push(new Column(columns.length));
    while (all.length < length) all.push(new Limit(columns.at(all.length), this.slots));
  }
}
