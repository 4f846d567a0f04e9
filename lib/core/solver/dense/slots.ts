import {
  grown,
  grownRecords,
  int,
  Ints,
  newInts,
  newReals,
  newRecords,
  newShorts,
  prefetchEntries,
  Reals,
  Records,
  Shorts,
} from "../../memory.ts";
import { Variable } from "../records.ts";
import { Column } from "./column.ts";

/** As the index of a limit: none. It is the holder of the slots of ended variables. */
export const ENDED: int = 0;

export class SlotList {
  length: int = 0;
  slots: Ints = newInts(6);

  push(slot: int): void {
    if (this.length === this.slots.length) this.slots = grown(this.slots, 2 * this.length + 2);
    this.slots[this.length++] = slot;
  }
}

/** The variables of the dense method, each under a number that is not used again. */
export class Slots {
  count: int = 0;
  /** By slot: the index of the limit that holds it back. */
  holders: Shorts = newShorts(30);
  /** By slot: the reading of its holder's clock at which it ends. */
  keys: Reals = newReals(30);
  variables: Records<Variable> = newRecords<Variable>(30);
  /** By slot: where its entries start. They end where those of the next start. */
  firstEntries: Ints = newInts(30);
  /** By entry: the column of a limit that applies to the variable, and its coefficient there. */
  columns: Records<Column> = newRecords<Column>(30);
  coefficients: Reals = newReals(30);

  add(variable: Variable): void {
    const slot = this.count++;
    if (this.count === this.holders.length) {
      this.holders = grown(this.holders, 2 * this.count + 2);
      this.keys = grown(this.keys, 2 * this.count + 2);
      this.firstEntries = grown(this.firstEntries, 2 * this.count + 2);
      this.variables = grownRecords(this.variables, 2 * this.count + 2);
    }
    variable.slot = slot;
    this.variables[slot] = variable;
    this.firstEntries[this.count] = this.firstEntries[slot]!;
  }

  /** Adds an entry to the latest slot. */
  addEntry(column: Column, coefficient: number): void {
    const entry = this.firstEntries[this.count]!;
    if (entry === this.columns.length) {
      this.columns = grownRecords(this.columns, 2 * entry + 2);
      this.coefficients = grown(this.coefficients, 2 * entry + 2);
    }
    this.firstEntries[this.count] = entry + 1;
    this.columns[entry] = column;
    this.coefficients[entry] = coefficient;
  }

  /** Brings the first `count` of some slots into the processor's cache, all at once. */
  prefetch(chosen: Ints, count: int): void {
    const firstEntries = this.firstEntries;
    for (let index = 0; index < count; index++) {
      prefetchEntries(firstEntries, chosen[index]!, chosen[index]! + 2);
      prefetchEntries(this.keys, chosen[index]!, chosen[index]! + 1);
    }
    for (let index = 0; index < count; index++) {
      const first = firstEntries[chosen[index]!]!, end = firstEntries[chosen[index]! + 1]!;
      prefetchEntries(this.columns, first, end);
      prefetchEntries(this.coefficients, first, end);
    }
  }
}
