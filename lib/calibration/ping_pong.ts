/** What each rank of `prony calibrate --ping-pong` does. Rank 0 leads, and the others obey it. */

import { cpus } from "node:os";
import { InputError, rounded } from "../base/mod.ts";
import { type Facts, type Measurements, OWN_BENCHMARK, type Timing } from "./measurements.ts";
import { Mpi, Turn } from "./mpi_library.ts";

const LARGEST_BYTES = 2 ** 22;
/** Every size is timed once in each pass, so that a busy moment spoils a few samples of many sizes. */
const FEWEST_PASSES = 3, MOST_PASSES = 41, MOST_SECONDS = 5;
/** How long the round trips of one sample should last, for the clock not to count. */
const SAMPLE_SECONDS = 3e-4;
/** Few enough messages for any MPI to hold while their receiver is away. */
const BURST_LENGTH = 16, BURST_BYTES = 8;
/** The round trips during which an eager send has had every chance to complete. */
const PATIENCE = 8;
const ORDER_BYTES = 12, NAME_BYTES = 256;

const enum Tag {
  Order,
  Echo,
  Data,
}

/** What rank 0 asks of another, with a size and a count. */
const enum Order {
  TellHost,
  /** Sends each of `count` messages back. */
  Echo,
  /** Swaps `count` messages. */
  Exchange,
  /** Receives one message. */
  Take,
  /** Stays out of MPI for `count` microseconds, and then says how long each receive of a burst takes. */
  TakeBurst,
  Stop,
}

const now = () => performance.now() / 1000;

/** The first is the time of a size: close to the median on idle nodes, and it outlasts more noise. */
function quartile(values: readonly number[], which: 1 | 2 | 3): number {
  return values.toSorted((a, b) => a - b)[which * values.length >> 2]!;
}

/** Gives the measurements on rank 0, and nothing on the others. */
export function runPingPong(library: string | undefined): Measurements | undefined {
  using mpi = new Mpi(new ArrayBuffer(2 * LARGEST_BYTES), library);
  if (mpi.rankCount === 1) {
    throw new InputError(
      `This rank is alone under ${mpi.description}: start 2 ranks, and if the launcher did, ` +
        "name its own MPI's library with --mpi, or give srun its --mpi=pmix or --mpi=pmi2",
    );
  }
  const callSeconds = mpi.warmUp();
  return mpi.rank === 0 ? lead(mpi, callSeconds) : obey(mpi);
}

function obey(mpi: Mpi): undefined {
  const words = new Int32Array(mpi.buffer);
  for (;;) {
    mpi.receive(0, Tag.Order, ORDER_BYTES);
    const order = words[0]!, sizeBytes = words[1]!, count = words[2]!;
    if (order === Order.Stop) return;
    if (order === Order.Echo) mpi.repeat(Turn.Pong, 0, Tag.Echo, sizeBytes, count);
    else if (order === Order.Exchange) mpi.repeat(Turn.Exchange, 0, Tag.Echo, sizeBytes, count);
    else if (order === Order.Take) mpi.receive(0, Tag.Data, sizeBytes);
    else if (order === Order.TellHost) {
      new TextEncoder().encodeInto(mpi.hostName, new Uint8Array(mpi.buffer, 0, NAME_BYTES).fill(0));
      mpi.send(0, Tag.Data, NAME_BYTES);
    } else {
      for (const end = now() + count / 1e6; now() < end;);
      const seconds = mpi.repeat(Turn.Receive, 0, Tag.Data, BURST_BYTES, BURST_LENGTH);
      new Float64Array(mpi.buffer)[0] = seconds;
      mpi.send(0, Tag.Data, BURST_BYTES);
    }
  }
}

/** Measures the way to a rank on another host if there is one, and then that to one on its own. */
function lead(mpi: Mpi, callSeconds: number): Measurements {
  const others = Array.from({ length: mpi.rankCount - 1 }, (_, at) => new Partner(mpi, at + 1));
  const far = others.find(({ hostName }) => hostName !== mpi.hostName) ?? others[0]!;
  const near = far.hostName === mpi.hostName
    ? undefined
    : others.find(({ hostName }) => hostName === mpi.hostName);
  for (const other of others) if (other !== far && other !== near) other.order(Order.Stop);
  const eagerBelowBytes = far.findEagerLimit();
  const { timings, spread } = far.time(sizesAround(eagerBelowBytes));
  const [empty, largest] = near?.time([0, LARGEST_BYTES]).timings ?? [];
  const facts: Facts = {
    library: mpi.description,
    firstHost: mpi.hostName,
    secondHost: far.hostName,
    cpuCount: cpus().length,
    eagerBelowBytes,
    ...eagerBelowBytes > BURST_BYTES && far.timeCalls(timings[0]!.seconds),
    localSeconds: empty && rounded(empty.seconds),
    localBytesPerSecond: largest && rounded(LARGEST_BYTES / largest.seconds),
    callSeconds: rounded(callSeconds, 2),
    spread: rounded(spread, 2),
  };
  far.order(Order.Stop);
  near?.order(Order.Stop);
  return { benchmark: OWN_BENCHMARK, timings, facts };
}

/** The powers of 2, the sizes midway from 48 bytes up, and those on either side of the limit. */
function sizesAround(eagerBelowBytes: number): number[] {
  const sizes = new Set([0, 8, 16, eagerBelowBytes - 1, eagerBelowBytes]);
  for (let size = 32; size <= LARGEST_BYTES; size *= 2) sizes.add(size).add(1.5 * size);
  return [...sizes].filter((size) => size >= 0 && size <= LARGEST_BYTES).sort((a, b) => a - b);
}

/** Another rank, as rank 0 sees it. */
class Partner {
  readonly hostName: string;

  constructor(private readonly mpi: Mpi, private readonly rank: number) {
    this.order(Order.TellHost);
    mpi.receive(rank, Tag.Data, NAME_BYTES);
    this.hostName = new TextDecoder().decode(mpi.buffer.slice(0, NAME_BYTES)).split("\0")[0]!;
  }

  order(order: Order, sizeBytes = 0, count = 0): void {
    new Int32Array(this.mpi.buffer).set([order, sizeBytes, count]);
    this.mpi.send(this.rank, Tag.Order, ORDER_BYTES);
  }

  /** The least size whose send does not complete before its receive is posted. No clock is read. */
  findEagerLimit(): number {
    let eager = -1, blocked = LARGEST_BYTES + 1;
    while (blocked - eager > 1) {
      const sizeBytes = (eager + blocked) >> 1;
      if (this.#isEager(sizeBytes)) eager = sizeBytes;
      else blocked = sizeBytes;
    }
    return blocked;
  }

  /** `spread` is the usual gap between the outer quartiles of a size's samples, over its time. */
  time(sizesBytes: readonly number[]): { timings: Timing[]; spread: number } {
    const samples = sizesBytes.map((): number[] => []), exchanges = samples.map((): number[] => []);
    const end = now() + MOST_SECONDS;
    for (let pass = 0; pass < FEWEST_PASSES || (pass < MOST_PASSES && now() < end); pass++) {
      sizesBytes.forEach((sizeBytes, at) => {
        const tripSeconds = 2 * Math.min(SAMPLE_SECONDS, ...samples[at]!);
        const count = Math.ceil(SAMPLE_SECONDS / tripSeconds);
        samples[at]!.push(this.#oneWaySeconds(sizeBytes, count));
        exchanges[at]!.push(this.#exchangeSeconds(sizeBytes, 2 * count));
      });
    }
    return {
      timings: sizesBytes.map((sizeBytes, at) => ({
        sizeBytes,
        seconds: quartile(samples[at]!, 1),
        exchangeSeconds: quartile(exchanges[at]!, 1),
      })),
      spread: quartile(samples.map((times) => quartile(times, 3) / quartile(times, 1) - 1), 2),
    };
  }

  /** How long a small message keeps its sender busy, and its receiver once it has arrived. */
  timeCalls(oneWaySeconds: number): Pick<Facts, "sendSeconds" | "receiveSeconds"> {
    const { mpi, rank } = this, sends: number[] = [], receives: number[] = [];
    const end = now() + MOST_SECONDS / 20;
    while (sends.length < FEWEST_PASSES || now() < end) {
      this.order(Order.TakeBurst, 0, Math.ceil(2e6 * BURST_LENGTH * oneWaySeconds));
      sends.push(mpi.repeat(Turn.Send, rank, Tag.Data, BURST_BYTES, BURST_LENGTH));
      mpi.receive(rank, Tag.Data, BURST_BYTES);
      receives.push(new Float64Array(mpi.buffer)[0]!);
    }
    return {
      sendSeconds: rounded(quartile(sends, 1)),
      receiveSeconds: rounded(quartile(receives, 1)),
    };
  }

  #isEager(sizeBytes: number): boolean {
    let isComplete = false;
    this.mpi.isend(this.rank, Tag.Data, sizeBytes);
    for (let tried = 0; tried < PATIENCE && !isComplete; tried++) {
      this.#oneWaySeconds(0, 1);
      isComplete = this.mpi.test();
    }
    this.order(Order.Take, sizeBytes);
    this.mpi.wait();
    return isComplete;
  }

  #exchangeSeconds(sizeBytes: number, count: number): number {
    return this.#time(Order.Exchange, Turn.Exchange, sizeBytes, count);
  }

  #oneWaySeconds(sizeBytes: number, count: number): number {
    return this.#time(Order.Echo, Turn.Ping, sizeBytes, count) / 2;
  }

  /** Two more turns come first, which bring the ranks into step and leave the buffers as they were. */
  #time(order: Order, turn: Turn, sizeBytes: number, count: number): number {
    this.order(order, sizeBytes, 2 + count);
    this.mpi.repeat(turn, this.rank, Tag.Echo, sizeBytes | 0, 2);
    return this.mpi.repeat(turn, this.rank, Tag.Echo, sizeBytes | 0, count | 0);
  }
}
