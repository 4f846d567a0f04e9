/** Which ranks of a collective share a host. */

/** Ranks are those of the collective, listed in the order of their ranks in the application. */
export class Layout {
  /** The first rank of each host. */
  readonly leaders: number[] = [];
  /** The ranks of each host, in the order of `leaders`. */
  readonly ranksByHost: number[][] = [];
  /** For each rank, the index of its host in those lists. */
  readonly hostIndices: Int32Array;
  /** For each rank, its index among the ranks of its host. */
  readonly seats: Int32Array;
  /** The number of ranks on every host, or nothing if hosts differ in that. */
  readonly ranksPerHost: number | undefined;

  constructor(hosts: Int32Array, members?: Int32Array) {
    const ranks = Array.from(members ?? hosts, (_, rank) => rank);
    if (members) ranks.sort((a, b) => members[a]! - members[b]!);
    this.hostIndices = new Int32Array(ranks.length);
    this.seats = new Int32Array(ranks.length);
    for (const mates of Map.groupBy(ranks, (rank) => hosts[members?.[rank] ?? rank]).values()) {
      mates.forEach((rank, seat) => {
        this.hostIndices[rank] = this.leaders.length;
        this.seats[rank] = seat;
      });
      this.leaders.push(mates[0]!);
      this.ranksByHost.push(mates);
    }
    const { length } = this.ranksByHost[0]!;
    const isUniform = this.ranksByHost.every((mates) => mates.length === length);
    this.ranksPerHost = isUniform ? length : undefined;
  }
}

const layouts = new WeakMap<Int32Array, WeakMap<Int32Array, Layout>>();

/** The layout of all ranks on `hosts`, or of the `members` of a group. It is worked out once. */
export function layoutOf(hosts: Int32Array, members?: Int32Array): Layout {
  let byGroup = layouts.get(hosts);
  if (!byGroup) layouts.set(hosts, byGroup = new WeakMap());
  let layout = byGroup.get(members ?? hosts);
  if (!layout) byGroup.set(members ?? hosts, layout = new Layout(hosts, members));
  return layout;
}
