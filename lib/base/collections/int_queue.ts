/** A first-in, first-out queue of 32-bit integers, in a ring that grows. */
export class IntQueue {
  length = 0;
  #ring = new Int32Array(64);
  #head = 0;

  push(value: number): void {
    if (this.length === this.#ring.length) this.#grow();
    this.#ring[(this.#head + this.length++) & (this.#ring.length - 1)] = value;
  }

  /** Removes and returns the oldest value. The queue must not be empty. */
  shift(): number {
    const value = this.#ring[this.#head]!;
    this.#head = (this.#head + 1) & (this.#ring.length - 1);
    this.length--;
    return value;
  }

  #grow(): void {
    const larger = new Int32Array(2 * this.length);
    larger.set(this.#ring.subarray(this.#head));
    larger.set(this.#ring.subarray(0, this.#head), this.length - this.#head);
    this.#ring = larger;
    this.#head = 0;
  }
}
