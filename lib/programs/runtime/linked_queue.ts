/** A place in a `LinkedQueue`. */
export class QueueNode<Item> {
  previous: QueueNode<Item> | undefined = undefined;
  next: QueueNode<Item> | undefined = undefined;

  constructor(readonly item: Item) {}
}

/** First come, first served, and anyone may leave at once from the middle. */
export class LinkedQueue<Item> {
  length = 0;
  #first: QueueNode<Item> | undefined = undefined;
  #last: QueueNode<Item> | undefined = undefined;

  get first(): Item | undefined {
    return this.#first?.item;
  }

  push(item: Item): QueueNode<Item> {
    const node = new QueueNode(item), last = this.#last;
    if (last === undefined) this.#first = node;
    else last.next = node;
    node.previous = last;
    this.length++;
    return this.#last = node;
  }

  shift(): Item | undefined {
    const first = this.#first;
    if (first !== undefined) this.remove(first);
    return first?.item;
  }

  remove(node: QueueNode<Item>): void {
    const { previous, next } = node;
    if (previous === undefined) this.#first = next;
    else previous.next = next;
    if (next === undefined) this.#last = previous;
    else next.previous = previous;
    node.previous = node.next = undefined;
    this.length--;
  }

  toArray(): Item[] {
    const items: Item[] = [];
    for (let node = this.#first; node !== undefined; node = node.next) items.push(node.item);
    return items;
  }
}
