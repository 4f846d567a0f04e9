/** Every host of a platform, kept as groups that were declared together. */

import { InputError, lastAtMost, type Place } from "../base/mod.ts";
import { HostSeries, isDigit } from "./host_series.ts";
import type { HostKind } from "./platform.ts";
import type { Radical } from "./radical.ts";
import type { Point, Zone } from "./zones/zone.ts";

export const MAX_HOSTS = 100_000_000;

export interface HostNames {
  readonly prefix: string;
  readonly suffix: string;
  /** Absent for a lone host, whose name is `prefix`. */
  readonly radical: Radical | undefined;
}

interface HostGroup {
  readonly firstHost: number;
  readonly names: HostNames;
  readonly kind: HostKind;
  readonly zone: Zone;
  /** Turns the number of a host into that of its point in `zone`. */
  readonly pointOffset: number;
}

export class HostTable {
  count = 0;
  readonly #groups: HostGroup[] = [];
  readonly #firstHosts: number[] = [];
  readonly #loneHosts = new Map<string, number>();
  /** The series of numbered hosts, by prefix and then by suffix. */
  readonly #series = new Map<string, Map<string, HostSeries>>();

  add(names: HostNames, kind: HostKind, { zone, index }: Point): void {
    const { prefix, suffix, radical } = names;
    const firstHost = this.count;
    this.count += radical?.count ?? 1;
    if (this.count > MAX_HOSTS) {
      throw new InputError(
        `The platform would have ${this.count} hosts, over the limit of ${MAX_HOSTS}: shorten the radical`,
        kind.place,
      );
    }
    this.#groups.push({ firstHost, names, kind, zone, pointOffset: index - firstHost });
    this.#firstHosts.push(firstHost);
    if (!radical) {
      this.#refuseTwins(this.#loneHosts.get(prefix) ?? -1, firstHost);
      this.#loneHosts.set(prefix, firstHost);
      return;
    }
    const bySuffix = this.#series.get(prefix) ?? new Map<string, HostSeries>();
    const series = bySuffix.get(suffix) ?? new HostSeries(prefix, suffix);
    this.#series.set(prefix, bySuffix.set(suffix, series));
    radical.ranges.forEach(({ low, high }, range) =>
      series.add({ low, high, firstHost: firstHost + radical.firstIndexes[range]! })
    );
  }

  /** Call it after the last `add`. Throws if two hosts have one name. */
  seal(): void {
    const all = this.#allSeries().sort((a, b) => compareText(a.prefix, b.prefix));
    for (const series of all) this.#refuseTwins(...series.seal() ?? [-1, -1]);
    all.forEach((series, position) => {
      // Two series can only share a name if one prefix starts with the other.
      for (let next = position + 1; all[next]?.prefix.startsWith(series.prefix); next++) {
        this.#refuseTwins(...series.clashWith(all[next]!) ?? [-1, -1]);
      }
    });
    for (const [name, host] of this.#loneHosts) this.#refuseTwins(this.#findInSeries(name), host);
  }

  groupOf(host: number): HostGroup {
    return this.#groups[lastAtMost(this.#firstHosts, host)]!;
  }

  nameOf(host: number): string {
    const { names, firstHost } = this.groupOf(host);
    return nameAt(names, host - firstHost);
  }

  find(name: string): number {
    return this.#loneHosts.get(name) ?? this.#findInSeries(name);
  }

  /** Few names, among which one is likely to be near `mistyped`. */
  namesLike(mistyped: string): string[] {
    const names = [...this.#loneHosts.keys()];
    const numbers = (mistyped.match(/\d+/g) ?? []).map(Number);
    for (const series of this.#allSeries()) {
      for (const number of numbers) {
        if (series.find(number) >= 0) names.push(series.prefix + number + series.suffix);
      }
    }
    for (const { names: group } of this.#groups) {
      if (group.radical) names.push(nameAt(group, group.radical.count - 1), nameAt(group, 0));
    }
    return names;
  }

  inNameOrder(count: number): Int32Array {
    const candidates = [...this.#loneHosts].map(([name, host]) => ({ key: asBytes(name), host }));
    for (const series of this.#allSeries()) {
      const prefix = asBytes(series.prefix), suffix = asBytes(series.suffix);
      series.visitEarliest(count, (number, host) => {
        candidates.push({ key: prefix + number + suffix, host });
      });
    }
    candidates.sort((a, b) => compareText(a.key, b.key));
    return new Int32Array(Math.min(count, this.count)).map((_, rank) => candidates[rank]!.host);
  }

  #allSeries(): HostSeries[] {
    return [...this.#series.values()].flatMap((bySuffix) => [...bySuffix.values()]);
  }

  /** Tries each run of digits in the name as the host's number. */
  #findInSeries(name: string): number {
    for (let start = 0; start < name.length; start++) {
      const bySuffix = isDigit(name[start]) && this.#series.get(name.slice(0, start));
      if (!bySuffix) continue;
      for (let end = start + 1; isDigit(name[end - 1]); end++) {
        const host = bySuffix.get(name.slice(end))?.find(Number(name.slice(start, end))) ?? -1;
        if (host >= 0) return host;
        if (name[start] === "0") break;
      }
    }
    return -1;
  }

  #refuseTwins(one: number, other: number): void {
    if (one < 0) return;
    const placeOf = (host: number) => this.groupOf(host).kind.place;
    const [first, second] = [placeOf(Math.min(one, other)), placeOf(Math.max(one, other))];
    throw declaredTwice("Host", this.nameOf(one), first, second);
  }
}

export function declaredTwice(what: string, name: string, first: Place, second: Place): InputError {
  const fix = first === second
    ? "by this radical: list each number once"
    : `here and on line ${first.line}: give each a name of its own`;
  return new InputError(`${what} "${name}" is declared twice, ${fix}`, second);
}

export function nameAt({ prefix, suffix, radical }: HostNames, index: number): string {
  return radical ? prefix + radical.numberAt(index) + suffix : prefix;
}

function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Spells text with one character per UTF-8 byte, so that `<` compares in byte order. */
function asBytes(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}
