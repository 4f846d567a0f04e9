import { Heap } from "../collections/heap.ts";
import { Activity } from "./activity.ts";

/**
 * Activities by date, the oldest of equal dates first. Those that come in rising order, as the ends
 * of equal latencies do, wait in a plain line and cost O(1). Only the others go through a heap.
 */
export class DateQueue {
  /** The earliest date, or infinity when empty. */
  firstDate: number = Infinity;
  private readonly heap: Heap<Activity> = new Heap<Activity>();
  private firstInLine: Activity | null = null;
  private lastInLine: Activity | null = null;
  /** It never falls, so of two equal dates the one in the line is the older. */
  private latestInLine: number = -Infinity;

  add(activity: Activity, date: number): void {
    activity.date = date;
    if (date < this.firstDate) this.firstDate = date;
    if (date < this.latestInLine) return this.heap.set(activity, date);
    const last = this.lastInLine;
    activity.next = null;
    activity.previous = last;
    if (last === null) this.firstInLine = activity;
    else last.next = activity;
    this.lastInLine = activity;
    this.latestInLine = date;
  }

  pop(): Activity {
    const inLine = this.firstInLine;
    const first = inLine !== null && inLine.date === this.firstDate ? inLine : this.heap.first;
    this.delete(first);
    return first;
  }

  delete(activity: Activity): void {
    if (activity.isInHeap) this.heap.delete(activity);
    else this.leaveLine(activity);
    const inLine = this.firstInLine, inHeap = this.heap.firstKey;
    this.firstDate = inLine !== null && inLine.date < inHeap ? inLine.date : inHeap;
  }

  private leaveLine(activity: Activity): void {
    const next = activity.next, previous = activity.previous;
    if (previous === null) this.firstInLine = next;
    else previous.next = next;
    if (next === null) this.lastInLine = previous;
    else next.previous = previous;
  }
}
