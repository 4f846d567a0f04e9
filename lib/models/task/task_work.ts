import { type Platform, Route } from "../../platform/mod.ts";

export type Exchange = readonly [source: number, destination: number, sizeBytes: number];

/** The flops and bytes of one parallel task, added up by executor and by link. */
export class TaskWork {
  /** The first `executorCount` have something to compute. A host may stand here more than once. */
  readonly hosts: number[] = [];
  readonly flops: number[] = [];
  executorCount = 0;
  /** The links that carry something. */
  readonly links: number[] = [];
  /** The size of the task, if it is one message of an MPI job. Otherwise 0. */
  messageBytes = 0;
  /** The number of the job whose task it is, if any. */
  owner: number | undefined = undefined;
  /** Only if latencies vary: what each pair of executors sends. */
  readonly exchanges: Exchange[] | undefined;
  /** How much of the task was done before, from 0 to 1. */
  doneFraction = 0;
  /** The largest over the pairs that exchange something. */
  latencySeconds = 0;
  latencyTimesBytes = 0;

  private readonly route = new Route();
  /** By link. Pages never touched cost no memory. */
  private readonly totalBytes: Float64Array;
  private readonly largestBytes: Float64Array;

  constructor(private readonly platform: Platform) {
    this.exchanges = platform.variations.some(({ quantity }) => quantity === "latency")
      ? []
      : undefined;
    this.totalBytes = new Float64Array(platform.linkCount);
    this.largestBytes = new Float64Array(platform.linkCount);
  }

  /** Adds an executor, which uses one core at most. */
  compute(host: number, flops: number): void {
    if (flops === 0) return;
    this.hosts[this.executorCount] = host;
    this.flops[this.executorCount++] = flops;
  }

  /** Adds all the bytes that go from one executor to another. */
  send(source: number, destination: number, sizeBytes: number, times: number = 1): void {
    if (sizeBytes === 0) return;
    const { route } = this, totals = this.totalBytes, largest = this.largestBytes;
    this.platform.route(source, destination, route);
    this.exchanges?.push([source, destination, sizeBytes]);
    this.latencySeconds = Math.max(this.latencySeconds, route.latencySeconds);
    this.latencyTimesBytes = Math.max(this.latencyTimesBytes, route.latencySeconds * sizeBytes);
    for (let hop = 0; hop < route.length; hop++) {
      const link = route.links[hop]!;
      if (totals[link] === 0) this.links.push(link);
      totals[link] = addRepeatedly(totals[link]!, sizeBytes, times);
      if (sizeBytes > largest[link]!) largest[link] = sizeBytes;
    }
  }

  /** Each of the executors, given by their hosts, sends `sizeBytes` to each of the others. */
  sendAllToAll(hosts: ArrayLike<number>, sizeBytes: number): void {
    const count = hosts.length;
    if (sizeBytes === 0 || count < 2) return;
    // Round a star, a ring crosses the same links as all the pairs, each count - 1 times less.
    const isStar = this.platform.formStar(hosts);
    for (let from = 0; from < count; from++) {
      if (isStar) this.send(hosts[from]!, hosts[(from + 1) % count]!, sizeBytes, count - 1);
      else {
        for (let to = 0; to < count; to++) {
          if (from !== to) this.send(hosts[from]!, hosts[to]!, sizeBytes);
        }
      }
    }
  }

  bytesOn(link: number, isFatPipe: boolean): number {
    return isFatPipe ? this.largestBytes[link]! : this.totalBytes[link]!;
  }

  clear(): void {
    for (let link; (link = this.links.pop()) !== undefined;) {
      this.totalBytes[link] = this.largestBytes[link] = 0;
    }
    this.executorCount = this.messageBytes = this.doneFraction = 0;
    this.latencySeconds = this.latencyTimesBytes = 0;
    this.owner = undefined;
    this.exchanges?.splice(0);
  }
}

/** Past this, Batsim cannot hold the matrix of a task, so there is no rounding to agree with. */
const MOST_ADDITIONS = 4096;

/** Rounds as the sum over pairs would, since the solver's rounds can turn on the last bit. */
function addRepeatedly(total: number, amount: number, times: number): number {
  const atOnce = total + amount * times;
  const isExact = Number.isInteger(amount) && Number.isSafeInteger(atOnce);
  if (isExact || times > MOST_ADDITIONS) return atOnce;
  for (let time = 0; time < times; time++) total += amount;
  return total;
}
