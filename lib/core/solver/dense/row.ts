import {
  grown,
  grownRecords,
  int,
  newReals,
  newRecords,
  newShorts,
  Reals,
  Records,
  short,
  Shorts,
} from "../../memory.ts";
import { Column } from "./column.ts";

/**
 * What the members of one limit ask of every other: the sum of their coefficients there. A pass
 * reads only the cells at the front, which are those of watched columns that are not zero.
 */
export class Row {
  /** By cell, from 1 up. Cell 0 stands for none, and its sum stays 0. */
  columns: Records<Column> = newRecords<Column>(1);
  sums: Reals = newReals(1);
  frontEnd: int = 1;
  end: int = 1;
  /** By the index of a column. */
  private cells: Shorts = newShorts(0);

  at(column: Column): number {
    return this.sums[this.cellOf(column)]!;
  }

  add(column: Column, sum: number): void {
    const known = this.cellOf(column), cell = known === 0 ? this.addCell(column) : known;
    this.sums[cell] = this.sums[cell]! + sum;
    if (column.isWatched && cell >= this.frontEnd) this.swap(cell, this.frontEnd++);
  }

  subtract(column: Column, sum: number): void {
    const cell = this.cellOf(column), left = this.sums[cell]! - sum;
    this.sums[cell] = left < column.noise ? 0 : left;
    if (cell < this.frontEnd && left < column.noise) this.swap(cell, --this.frontEnd);
  }

  /** To be called once a column has begun or ceased to be watched. */
  sort(column: Column): void {
    const cell = this.cellOf(column);
    if (cell === 0) return;
    if (cell < this.frontEnd) {
      if (!column.isWatched) this.swap(cell, --this.frontEnd);
    } else if (column.isWatched && this.sums[cell] !== 0) this.swap(cell, this.frontEnd++);
  }

  clear(): void {
    for (let cell = 1; cell < this.end; cell++) this.cells[this.columns[cell]!.index] = 0;
    this.frontEnd = this.end = 1;
  }

  private cellOf(column: Column): int {
    return column.index < this.cells.length ? this.cells[column.index]! : 0;
  }

  private addCell(column: Column): int {
    const cell = this.end++;
    if (column.index >= this.cells.length) this.cells = grown(this.cells, 2 * column.index + 4);
    if (cell === this.sums.length) {
      this.columns = grownRecords(this.columns, 2 * cell + 1);
      this.sums = grown(this.sums, 2 * cell + 1);
    }
    this.put(cell, column, 0);
    return cell;
  }

  private swap(one: int, other: int): void {
    const column = this.columns[one]!, sum = this.sums[one]!;
    this.put(one, this.columns[other]!, this.sums[other]!);
    this.put(other, column, sum);
  }

  private put(cell: int, column: Column, sum: number): void {
    this.cells[column.index] = cell as short;
    this.columns[cell] = column;
    this.sums[cell] = sum;
  }
}
