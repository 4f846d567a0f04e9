import { grown } from "../base/arrays.ts";

/**
 * The non-zero entries of the matrix of variables by constraints. A variable's elements are
 * consecutive. A constraint's form a circular list, whose head is an element that holds nothing.
 */
export class Elements {
  constraints: Int32Array = new Int32Array(256);
  variables: Int32Array = new Int32Array(256);
  /** Weight over penalty: what one unit of the variable's level takes from the constraint. */
  coefficients: Float64Array = new Float64Array(256);
  next: Int32Array = new Int32Array(256);
  previous: Int32Array = new Int32Array(256);

  /** Element 0 is never used, so that it can end the chains of free runs. */
  #count = 1;
  #freeRunsByLength = new Int32Array(64);

  /** The first of `length` consecutive elements. The columns may be replaced by larger ones. */
  allocate(length: number): number {
    if (length >= this.#freeRunsByLength.length) {
      this.#freeRunsByLength = grown(this.#freeRunsByLength, 2 * length);
    }
    const reused = this.#freeRunsByLength[length]!;
    if (reused !== 0) {
      this.#freeRunsByLength[length] = this.next[reused]!;
      return reused;
    }
    const first = this.#count;
    this.#count += length;
    if (this.#count > this.next.length) this.#grow(2 * this.#count);
    return first;
  }

  release(first: number, length: number): void {
    if (length === 0) return;
    this.next[first] = this.#freeRunsByLength[length]!;
    this.#freeRunsByLength[length] = first;
  }

  startList(head: number): void {
    this.next[head] = head;
    this.previous[head] = head;
  }

  append(head: number, element: number): void {
    const { next, previous } = this;
    const last = previous[head]!;
    next[last] = element;
    previous[element] = last;
    next[element] = head;
    previous[head] = element;
  }

  /** Takes an element out of its list. Returns whether the list is now empty. */
  unlink(element: number): boolean {
    const { next, previous } = this;
    const before = previous[element]!, after = next[element]!;
    next[before] = after;
    previous[after] = before;
    return before === after;
  }

  #grow(length: number): void {
    this.constraints = grown(this.constraints, length);
    this.variables = grown(this.variables, length);
    this.coefficients = grown(this.coefficients, length);
    this.next = grown(this.next, length);
    this.previous = grown(this.previous, length);
  }
}
