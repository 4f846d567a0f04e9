import { free, freeTable, grownRecords, int, newRecords, Records } from "../memory.ts";

/** An array of records that grows at its end. */
export class List<T> {
  length: int = 0;
  private items: Records<T> = newRecords<T>(6);

  at(index: int): T {
    return this.items[index]!;
  }

  set(index: int, item: T): void {
    this.items[index] = item;
  }

  push(item: T): void {
    if (this.length === this.items.length) {
      this.items = grownRecords(this.items, 2 * this.length + 2);
    }
    this.items[this.length++] = item;
  }

  pop(): T {
    return this.items[--this.length]!;
  }

  /** Frees the list, but not its records. */
  dispose(): void {
    freeTable(this.items);
    free(this);
  }
}
