import { HeapNode } from "../collections/heap.ts";
import { List } from "../collections/list.ts";
import { int, invariant, runOutOfMemory } from "../memory.ts";
import { Variable } from "../solver/records.ts";

/** A handle is a position in a pool and a generation, so that a stale one is caught. */
export const enum Handle {
  GenerationBits = 7,
  GenerationMask = 127,
}

/** What an activity waits for. */
export const enum ActivityState {
  Unused,
  /** It was cancelled when it was already due. */
  Cancelled,
  Due,
  Timer,
  /** The end of a computation that has its host to itself. */
  LoneComputation,
  Latency,
  /** The end of its variable, in the solver. */
  Shared,
  /** Whatever a clock outside the core makes of it. */
  Hosted,
}

/** Something that ends in an event, which hands `token` to `listener`. */
export class Activity extends HeapNode {
  state: ActivityState = ActivityState.Unused;
  /** Of its end, or of the end of its latency, unless the solver dates it. */
  date: number = 0;
  listener: int = 0;
  token: int = 0;
  /** Its neighbours in the queue or line that it is in. */
  next: Activity | null = null;
  previous: Activity | null = null;
  variable!: Variable;
  /** Of a lone computation. */
  host: int = 0;

  constructor(public handle: int) {
    super();
  }
}

/** The pool of activities, so that an event allocates nothing. */
export class Activities {
  /** The first is never used, so that no handle is 0. */
  readonly all: List<Activity> = new List<Activity>();
  /** How many are in use. */
  openCount: int = 0;
  private firstUnused: Activity | null = null;

  constructor() {
    this.all.push(new Activity(0));
  }

  open(state: ActivityState, listener: int, token: int): Activity {
    const unused = this.firstUnused, activity = unused === null ? this.add() : unused;
    this.firstUnused = activity.next;
    this.openCount++;
    activity.state = state;
    activity.listener = listener;
    activity.token = token;
    return activity;
  }

  /** The activity's handle is refused from now on. */
  release(activity: Activity): void {
    const handle = activity.handle;
    activity.handle = handle & ~Handle.GenerationMask | handle + 1 & Handle.GenerationMask;
    activity.state = ActivityState.Unused;
    activity.next = this.firstUnused;
    this.firstUnused = activity;
    this.openCount--;
  }

  of(handle: int): Activity {
    const activity = this.all.at(handle >> Handle.GenerationBits);
    invariant(
      activity.handle === handle && activity.state > ActivityState.Cancelled,
      "an activity's handle is not used after its end",
    );
    return activity;
  }

  private add(): Activity {
    if (this.all.length === 1 << 31 - Handle.GenerationBits) runOutOfMemory();
    const activity = new Activity(this.all.length << Handle.GenerationBits);
    this.all.push(activity);
    return activity;
  }
}
