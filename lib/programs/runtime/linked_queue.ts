/** A place in a `Line`. */
export class Spot<Item> {
  previous: Spot<Item> | undefined = undefined;
  next: Spot<Item> | undefined = undefined;

  constructor(readonly item: Item) {}
}

/** First come, first served, and anyone may leave at once from the middle. */
export class Line<Item> {
  length = 0;
  #first: Spot<Item> | undefined = undefined;
  #last: Spot<Item> | undefined = undefined;

  get first(): Item | undefined {
    return this.#first?.item;
  }

  push(item: Item): Spot<Item> {
    const spot = new Spot(item), last = this.#last;
    if (last === undefined) this.#first = spot;
    else last.next = spot;
    spot.previous = last;
    this.length++;
    return this.#last = spot;
  }

  shift(): Item | undefined {
    const first = this.#first;
    if (first !== undefined) this.remove(first);
    return first?.item;
  }

  remove(spot: Spot<Item>): void {
    const { previous, next } = spot;
    if (previous === undefined) this.#first = next;
    else previous.next = next;
    if (next === undefined) this.#last = previous;
    else next.previous = previous;
    spot.previous = spot.next = undefined;
    this.length--;
  }

  toArray(): Item[] {
    const items: Item[] = [];
    for (let spot = this.#first; spot !== undefined; spot = spot.next) items.push(spot.item);
    return items;
  }
}
