import { grown, int, Ints, newInts, newReals, Reals, short } from "../../memory.ts";
import { ENDED, Slots } from "./slots.ts";

/** The heap is rebuilt once it has twice as many entries as members, and this many more. */
const SPARE_ENTRIES: int = 32;

/**
 * The slots that one limit holds back, in a heap by their keys. One that leaves keeps its entry
 * until that comes to the top, so a hand-over reads nothing of the heap that it leaves.
 */
export class Members {
  count: int = 0;
  /** The slot with the least key, and that key. They are right after `tidy`. */
  first: int = 0;
  firstKey: number = 0;
  private size: int = 0;
  private slots: Ints = newInts(6);
  private keys: Reals = newReals(6);

  /** @param holder The index of the limit. */
  constructor(private readonly holder: int, private readonly all: Slots) {}

  /** The caller lowers the `count` of the slot's former holder. */
  add(slot: int, key: number): void {
    if (this.count++ === 0) this.size = 0;
    if (this.size === this.slots.length) {
      this.slots = grown(this.slots, 2 * this.size + 2);
      this.keys = grown(this.keys, 2 * this.size + 2);
    }
    this.all.holders[slot] = this.holder as short;
    this.all.keys[slot] = key;
    this.rise(this.size++, slot, key);
  }

  /** Brings a member to the top. There must be one. */
  tidy(): void {
    if (this.size > 2 * this.count + SPARE_ENTRIES) this.addToEveryKey(0);
    while (!this.isCurrent(0)) this.dropFirst();
    this.first = this.slots[0]!;
    this.firstKey = this.keys[0]!;
  }

  /** Also drops the entries that are out of date. */
  addToEveryKey(amount: number): void {
    const slots = this.slots, keys = this.keys, all = this.all, size = this.size;
    this.size = 0;
    for (let position = 0; position < size; position++) {
      if (!this.isCurrent(position)) continue;
      // A slot that came back may have two equal entries.
      all.holders[slots[position]!] = ENDED as short;
      this.rise(this.size++, slots[position]!, keys[position]! + amount);
    }
    for (let position = 0; position < this.size; position++) {
      all.holders[slots[position]!] = this.holder as short;
      all.keys[slots[position]!] = keys[position]!;
    }
  }

  private isCurrent(position: int): boolean {
    const slot = this.slots[position]!, all = this.all;
    return all.holders[slot] === this.holder && all.keys[slot] === this.keys[position];
  }

  private dropFirst(): void {
    const slots = this.slots, keys = this.keys, last = --this.size;
    let hole = 0;
    for (let child = 1; child < last; child = 2 * hole + 1) {
      child += keys[child + 1]! < keys[child]! ? 1 : 0;
      slots[hole] = slots[child]!;
      keys[hole] = keys[child]!;
      hole = child;
    }
    if (hole !== last) this.rise(hole, slots[last]!, keys[last]!);
  }

  private rise(hole: int, slot: int, key: number): void {
    const slots = this.slots, keys = this.keys;
    while (hole > 0 && keys[hole - 1 >> 1]! > key) {
      slots[hole] = slots[hole - 1 >> 1]!;
      keys[hole] = keys[hole - 1 >> 1]!;
      hole = hole - 1 >> 1;
    }
    slots[hole] = slot;
    keys[hole] = key;
  }
}
