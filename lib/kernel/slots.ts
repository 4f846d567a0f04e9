import { Handle, InputError, invariant, renewed } from "../base/mod.ts";

/** A positive handle, valid until the activity's event fires or it is cancelled. */
export type Activity = number;

/** A small integer from 0 up that no other activity has while this one lasts. */
export function indexOf(activity: Activity): number {
  return (activity >> Handle.GenerationBits) - 1;
}

export const enum SlotState {
  Free,
  /** The activity was cancelled while it was due, and its slot is still in the queue. */
  Cancelled,
  Due,
  /** The clock has yet to end the activity. */
  Running,
}

/** What the kernel knows of one activity. */
export class Slot {
  handle: Activity;
  state = SlotState.Free;
  listener = 0;
  token = 0;
  /** The next slot in the queue of events, or in the list of free slots. */
  next: Slot | undefined = undefined;

  constructor(index: number) {
    this.handle = index + 1 << Handle.GenerationBits; // So that none is 0.
  }
}

/** A pool of slots, so that an event allocates nothing. */
export class Slots {
  readonly all: Slot[] = [];
  #firstFree: Slot | undefined = undefined;

  take(): Slot {
    const slot = this.#firstFree;
    if (slot === undefined) return this.#add();
    this.#firstFree = slot.next;
    return slot;
  }

  /** Frees a slot. Its handle is refused from now on. */
  release(slot: Slot): void {
    slot.handle = renewed(slot.handle);
    slot.state = SlotState.Free;
    slot.next = this.#firstFree;
    this.#firstFree = slot;
  }

  of(handle: Activity): Slot {
    const slot = this.all[indexOf(handle)]!;
    invariant(
      slot.handle === handle && slot.state > SlotState.Cancelled,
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
