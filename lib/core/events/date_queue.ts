import { Heap } from "../collections/heap.ts";
import { int } from "../memory.ts";
import { Activity } from "./activity.ts";

/** Enough for the few latencies of a tree, times those of a few sizes. */
const MOST_LINES: int = 6;

/** Activities that came in the order of their dates. */
class Line {
  first: Activity | null = null;
  last: Activity | null = null;
  firstDate: number = Infinity;
  /** It never falls, so of two equal dates the one in an earlier line is the older. */
  latestDate: number = -Infinity;
  nextLine: Line | null = null;

  push(activity: Activity): void {
    const last = this.last;
    activity.next = null;
    activity.previous = last;
    if (last === null) this.setFirst(activity);
    else last.next = activity;
    this.last = activity;
    this.latestDate = activity.date;
  }

  setFirst(activity: Activity | null): void {
    this.first = activity;
    this.firstDate = activity === null ? Infinity : activity.date;
  }
}

/**
 * Activities by date, the oldest of equal dates first. Each joins the first line whose dates it
 * carries on, as the ends of equal latencies do, and costs O(1). Only the rest go through a heap.
 */
export class DateQueue {
  /** The earliest date, or infinity when empty. */
  firstDate: number = Infinity;
  private readonly heap: Heap<Activity> = new Heap<Activity>();
  private readonly firstLine: Line = new Line();

  add(activity: Activity, date: number): void {
    activity.date = date;
    if (date < this.firstDate) this.firstDate = date;
    let line = this.firstLine;
    for (let count = 1; date < line.latestDate; count++) {
      if (count === MOST_LINES) return this.heap.set(activity, date);
      if (line.nextLine === null) line.nextLine = new Line();
      line = line.nextLine!;
    }
    line.push(activity);
  }

  pop(): Activity {
    let line: Line | null = this.firstLine;
    while (line !== null && line.firstDate !== this.firstDate) line = line.nextLine;
    const first = line !== null ? line.first! : this.heap.first;
    this.delete(first);
    return first;
  }

  delete(activity: Activity): void {
    const next = activity.next, previous = activity.previous;
    if (activity.isInHeap) this.heap.delete(activity);
    else {
      if (previous !== null) previous.next = next;
      if (next !== null) next.previous = previous;
    }
    let firstDate = this.heap.firstKey;
    for (let line: Line | null = this.firstLine; line !== null; line = line!.nextLine) {
      if (line.first === activity) line.setFirst(next);
      if (line.last === activity) line.last = previous;
      if (line.firstDate < firstDate) firstDate = line.firstDate;
    }
    this.firstDate = firstDate;
  }
}
