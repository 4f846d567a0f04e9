/** What makes a loop over `waitAny` cheap: its list changes little from one call to the next. */

/** A removal moves all that follows it. Past so many in one update, replacing the rest is cheaper. */
const MOST_REMOVALS = 16;

/**
 * The latest list of handles that a strand has passed. Of the next one, only the handles that differ
 * are opened and watched, and the others cost one comparison each.
 */
export abstract class Watchlist<Item> {
  /** What stands behind each handle. */
  readonly items: Item[] = [];
  readonly #handles: unknown[] = [];

  /** Called once for each position that an item takes. */
  protected abstract watch(item: Item): void;
  /** Undoes one `watch`. */
  protected abstract unwatch(item: Item): void;

  update(handles: readonly unknown[], open: (handle: unknown) => Item): void {
    const { items } = this, known = this.#handles;
    let removalsLeft = Math.min(known.length - handles.length, MOST_REMOVALS);
    for (let at = 0; (at = firstDifference(handles, known, at)) < handles.length;) {
      const handle = handles[at];
      const gap = removalsLeft > 0 ? known.slice(at, at + removalsLeft + 1).indexOf(handle) : -1;
      if (gap > 0) {
        removalsLeft -= gap;
        known.splice(at, gap);
        for (const item of items.splice(at, gap)) this.unwatch(item);
        continue;
      }
      const former = items[at];
      this.watch(items[at] = open(handle));
      known[at] = handle;
      if (former !== undefined) this.unwatch(former);
    }
    while (known.length > handles.length) {
      known.pop();
      this.unwatch(items.pop()!);
    }
  }
}

/** The first position from `start` on where the lists differ, or where one of them ends. */
function firstDifference(
  one: readonly unknown[],
  other: readonly unknown[],
  start: number,
): number {
  const end = Math.min(one.length, other.length);
  let at = start;
  while (at < end && one[at] === other[at]) at++;
  return at;
}
