import { InputError, invariant } from "../base/errors.ts";

// A handle is a slot's index and its generation, in 31 bits so that it is never boxed.
const INDEX_BITS = 24;
const INDEX_MASK = (1 << INDEX_BITS) - 1;
const FIRST_GENERATION = 1 << INDEX_BITS;
const LAST_GENERATION = 127 << INDEX_BITS;

/** Who will end an activity. Values from 0 up are models. */
export const enum Owner {
  Timer = -1,
  Queue = -2,
  Cancelled = -3,
  Nobody = -4,
}

/** What the kernel knows of one activity. */
export class Slot {
  handle: number;
  owner: number = Owner.Nobody;
  /** The model's own id of the activity. */
  detail = 0;
  listener = 0;
  token = 0;
  /** For a countdown only: how many activities began before it. */
  age = 0;
  /** In the queue of events, or in the list of free slots. */
  next: Slot | undefined = undefined;

  constructor(index: number) {
    this.handle = FIRST_GENERATION | index;
  }

  get index(): number {
    return this.handle & INDEX_MASK;
  }
}

/** A pool, so that an event allocates nothing. */
export class Slots {
  readonly all: Slot[] = [];
  #firstFree: Slot | undefined = undefined;

  take(): Slot {
    const slot = this.#firstFree;
    if (slot === undefined) return this.#add();
    this.#firstFree = slot.next;
    return slot;
  }

  /** Its handle is refused from now on. */
  release(slot: Slot): void {
    const { handle } = slot;
    slot.handle = (handle < LAST_GENERATION ? handle : handle & INDEX_MASK) + FIRST_GENERATION;
    slot.owner = Owner.Nobody;
    slot.next = this.#firstFree;
    this.#firstFree = slot;
  }

  of(handle: number): Slot {
    const slot = this.all[handle & INDEX_MASK]!;
    invariant(
      slot.handle === handle && slot.owner > Owner.Cancelled,
      "an activity's handle is not used after its end",
    );
    return slot;
  }

  #add(): Slot {
    const index = this.all.length;
    if (index > INDEX_MASK) {
      throw new InputError(`Cannot simulate more than ${index} messages and computations at once`);
    }
    return this.all[index] = new Slot(index);
  }
}
