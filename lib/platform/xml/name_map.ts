/** A map for the millions of short names that a large file repeats. */

/**
 * Each name from the parser is a new string, which `Map` must leave compiled code to hash. Hashing it
 * here takes a tenth off the reading of a file of routes.
 */
export class NameMap<Value> {
  /** In the order of their adding. */
  readonly names: string[] = [];
  private readonly values: Value[] = [];
  /** Positions in `names`, plus 1, found by linear probing. At most half is full. */
  private slots = new Int32Array(16);

  constructor(entries: Iterable<readonly [string, Value]> = []) {
    for (const [name, value] of entries) this.add(name, value);
  }

  get(name: string): Value | undefined {
    const entry = this.slots[this.slotOf(name)]!;
    return entry === 0 ? undefined : this.values[entry - 1];
  }

  /** The name must be new. */
  add(name: string, value: Value): void {
    this.values.push(value);
    this.slots[this.slotOf(name)] = this.names.push(name);
    if (2 * this.names.length <= this.slots.length) return;
    this.slots = new Int32Array(2 * this.slots.length);
    this.names.forEach((known, position) => this.slots[this.slotOf(known)] = position + 1);
  }

  /** The slot of the name, or the free one where it would go. */
  private slotOf(name: string): number {
    const slots = this.slots, mask = slots.length - 1;
    let hash = 0;
    for (let at = 0; at < name.length; at++) {
      hash = Math.imul(hash ^ hash >>> 15 ^ name.charCodeAt(at), 0x9e3779b1);
    }
    for (let slot = hash >>> Math.clz32(mask);; slot = (slot + 1) & mask) {
      const entry = slots[slot]!;
      if (entry === 0 || this.names[entry - 1] === name) return slot;
    }
  }
}
