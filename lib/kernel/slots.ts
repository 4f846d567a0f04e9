import { InputError, invariant } from "../base/errors.ts";
import { Handle, renewed } from "../base/collections/handles.ts";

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
  /** For a countdown only: the round in which it began, and how many activities began before it. */
  round = 0;
  age = 0;
  /** In the queue of events, or in the list of free slots. */
  next: Slot | undefined = undefined;

  constructor(index: number) {
    this.handle = index + 1 << Handle.GenerationBits; // So that none is 0.
  }

  get index(): number {
    return (this.handle >> Handle.GenerationBits) - 1;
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
    slot.handle = renewed(slot.handle);
    slot.owner = Owner.Nobody;
    slot.next = this.#firstFree;
    this.#firstFree = slot;
  }

  of(handle: number): Slot {
    const slot = this.all[(handle >> Handle.GenerationBits) - 1]!;
    invariant(
      slot.handle === handle && slot.owner > Owner.Cancelled,
      "an activity's handle is not used after its end",
    );
    return slot;
  }

  #add(): Slot {
    const index = this.all.length;
    if (index === Handle.LastRow) {
      throw new InputError(`Cannot simulate more than ${index} messages and computations at once`);
    }
    return this.all[index] = new Slot(index);
  }
}
