/** Random traces that cannot deadlock, made of phases that can each be dropped. */

import type { Random } from "../support/random.ts";

/** The lines of each rank, without the rank. Every message of a phase is received within it. */
export type Phase = readonly (readonly string[])[];

/** A datatype's code and size. */
const TYPES = [[2, 1], [2, 1], [3, 2], [1, 4], [0, 8], [0, 8], [14, 16]] as const;

/** Sizes at which the protocol, a factor table (less the 16-byte header) or a selector changes. */
// deno-fmt-ignore
const THRESHOLDS_BYTES = [
  2, 4, 16, 64, 241, 256, 512, 716, 1024, 1410, 2048, 3468, 4096, 5760, 8192, 9360, 15408, 16384,
  32768, 65456, 65536, 131072, 262144, 524288, 1048576,
];

// deno-fmt-ignore
export const COLLECTIVES = [
  "barrier", "bcast", "reduce", "allreduce", "scan", "exscan", "alltoall", "alltoallv", "allgather",
  "allgatherv", "gather", "gatherv", "scatter", "scatterv", "reducescatter",
] as const;

export class TraceGenerator {
  readonly #ranks: number[];

  constructor(private readonly random: Random, rankCount: number) {
    this.#ranks = Array.from({ length: rankCount }, (_, rank) => rank);
  }

  phase(): Phase {
    const kind = this.random.integer(0, 9);
    if (kind === 0) return this.#localWork();
    if (kind === 1) return this.#blockingMessages();
    if (kind === 2) return this.#shift();
    if (kind <= 4) return this.#overlappedMessages();
    return this.collective();
  }

  #count(elementBytes: number): number {
    const { random } = this;
    if (random.chance(0.04)) return 0;
    const sizeBytes = random.chance(0.4)
      ? random.pick(THRESHOLDS_BYTES) + random.integer(-1, 1)
      : random.magnitude(1, 2e6);
    return Math.ceil(sizeBytes / elementBytes);
  }

  #rank(): number {
    return this.random.pick(this.#ranks);
  }

  #flops(): number {
    return this.random.chance(0.3) ? 0 : Math.round(this.random.magnitude(1e3, 1e7));
  }

  #localWork(): Phase {
    const { random } = this;
    return this.#ranks.map(() => [
      random.chance(0.7) ? `compute ${this.#flops()}` : `sleep ${random.magnitude(1e-6, 1e-2)}`,
    ]);
  }

  #message() {
    const [type, elementBytes] = this.random.pick(TYPES);
    const count = this.#count(elementBytes);
    const room = count + (this.random.chance(0.2) ? this.#count(elementBytes) : 0);
    return { source: this.#rank(), destination: this.#rank(), type, count, room };
  }

  /** All ranks take the messages in one order, so the first that is left can always go. */
  #blockingMessages(): Phase {
    const { random } = this;
    const lines = this.#ranks.map((): string[] => []);
    for (let left = random.integer(1, 2 * lines.length); left > 0; left--) {
      const { source, destination, type, count, room } = this.#message();
      if (source === destination) continue;
      const tag = random.integer(0, 3);
      lines[source]!.push(`send ${destination} ${tag} ${count} ${type}`);
      const from = `${source} ${random.chance(0.1) ? -444 : tag}`;
      lines[destination]!.push(`recv ${from} ${random.chance(0.03) ? -1 : room} ${type}`);
    }
    return lines;
  }

  #shift(): Phase {
    const rankCount = this.#ranks.length;
    const distance = this.#rank();
    const [type, elementBytes] = this.random.pick(TYPES);
    const counts = this.#ranks.map(() => this.#count(elementBytes));
    return this.#ranks.map((rank) => {
      const source = (rank + rankCount - distance) % rankCount;
      const destination = (rank + distance) % rankCount;
      return [
        `sendRecv ${counts[rank]} ${destination} ${counts[source]} ${source} ${type} ${type}`,
      ];
    });
  }

  /** Posts requests, does something else, then completes them in several ways. */
  #overlappedMessages(): Phase {
    const { random } = this;
    const posts = this.#ranks.map((): string[] => []);
    const names = this.#ranks.map((): string[] => []);
    for (let left = random.integer(1, 3 * posts.length); left > 0; left--) {
      const { source, destination, type, count, room } = this.#message();
      const tag = random.integer(0, 3);
      const name = `${source} ${destination} ${tag}`;
      posts[source]!.push(`isend ${destination} ${tag} ${count} ${type}`);
      posts[destination]!.push(`irecv ${source} ${tag} ${room} ${type}`);
      names[source]!.push(name);
      names[destination]!.push(name);
      if (random.chance(0.2)) posts[this.#rank()]!.push(`compute ${this.#flops()}`);
    }
    const meanwhile = random.chance(0.3) ? this.collective() : this.#localWork();
    const polls = random.chance(0.25);
    return this.#ranks.map((rank) => {
      const own = names[rank]!;
      const tests = polls ? own.filter(() => random.chance(0.4)).map((name) => `test ${name}`) : [];
      const waits = [];
      const waitCount = random.pick([0, own.length, random.integer(0, own.length)]);
      while (waits.length < waitCount) {
        waits.push(`wait ${own.splice(random.integer(0, own.length - 1), 1)}`);
      }
      const rest = own.length > 0 ? ["waitall"] : [];
      return [...posts[rank]!, ...meanwhile[rank]!, ...tests, ...waits, ...rest];
    });
  }

  collective(name = this.random.pick(COLLECTIVES)): Phase {
    const argumentsOf = this.#collectiveArguments(name);
    return this.#ranks.map((rank) => [[name, ...argumentsOf(rank)].join(" ")]);
  }

  #collectiveArguments(name: typeof COLLECTIVES[number]): (rank: number) => number[] {
    const [type, elementBytes] = this.random.pick(TYPES);
    const count = this.#count(elementBytes);
    const vector = () => this.#ranks.map(() => this.#count(elementBytes));
    const counts = this.random.chance(0.3) ? this.#ranks.map(() => count) : vector();
    const root = this.#rank();
    const flops = this.#flops();
    switch (name) {
      case "barrier":
        return () => [];
      case "bcast":
        return () => [count, root, type];
      case "reduce":
        return () => [count, flops, root, type];
      case "allreduce":
      case "scan":
      case "exscan":
        return () => [count, flops, type];
      case "alltoall":
      case "allgather":
        return () => [count, count, type, type];
      case "gather":
      case "scatter":
        return () => [count, count, root, type, type];
      case "gatherv":
        return (rank) => [counts[rank]!, ...counts, root, type, type];
      case "scatterv":
        return (rank) => [...counts, counts[rank]!, root, type, type];
      case "allgatherv": {
        const offsets = this.#ranks.map((rank) => sum(counts.slice(0, rank)));
        return (rank) => [counts[rank]!, ...counts, type, type, ...offsets];
      }
      case "alltoallv": {
        const matrix = this.#ranks.map(vector);
        return (rank) => {
          const received = matrix.map((row) => row[rank]!);
          return [sum(matrix[rank]!), ...matrix[rank]!, sum(received), ...received, type, type];
        };
      }
      case "reducescatter":
        return () => [...counts, flops, type];
    }
  }
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function traceText(phases: readonly Phase[], rankCount: number): string {
  return Array.from({ length: rankCount }, (_, rank) => {
    const lines = ["init", ...phases.flatMap((phase) => phase[rank]!), "finalize"];
    return lines.map((line) => `${rank} ${line}\n`).join("");
  }).join("");
}
