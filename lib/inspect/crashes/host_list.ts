/** Lists of hosts and ranks, as Slurm writes them. */

/** The last number of the first label, so that a domain may hold digits too. */
const NUMBERED = /^([^.]*?)(\d{1,9})([^.\d]*(?:\..*)?)$/s;

/** Each once, with n9 before n10. */
export function sortHosts(hosts: Iterable<string>): string[] {
  const key = (host: string) =>
    host.replace(/\d+/g, (digits) => digits.padStart(12, "0")) + ` ${host}`;
  return Array.from(new Set(hosts), (host) => ({ host, key: key(host) }))
    .sort((a, b) => a.key < b.key ? -1 : 1).map(({ host }) => host);
}

/** Such as `login,n[001-061,070]`. */
export function compressHosts(hosts: Iterable<string>): string {
  const parts = sortHosts(hosts).map((host) => NUMBERED.exec(host)?.slice(1) ?? [host, "", ""]);
  const families = Map.groupBy(
    parts,
    ([prefix, digits, suffix]) => `${prefix} ${!digits} ${suffix}`,
  );
  return Array.from(families.values(), (family) => {
    const [prefix, digits, suffix] = family[0]!;
    const numbers = family.length === 1 ? digits : `[${ranges(family.map((part) => part[1]!))}]`;
    return `${prefix}${numbers}${suffix}`;
  }).join(",");
}

/** A range keeps the width of its first number, so 09 is followed by 10 but 9 not by 010. */
function ranges(numbers: readonly string[]): string {
  const spans: [first: string, last: string][] = [];
  for (const digits of numbers) {
    const span = spans.at(-1);
    if (span && String(Number(span[1]) + 1).padStart(span[0].length, "0") === digits) {
      span[1] = digits;
    } else spans.push([digits, digits]);
  }
  return spans.map(([first, last]) => first === last ? first : `${first}-${last}`).join(",");
}

/** More than any machine has. A larger range comes from a damaged line. */
const MOST_RANKS = 2 ** 22;

/** The numbers of a list such as `0-3,8`. */
export function expandRanks(list: string): number[] {
  const ranks: number[] = [];
  for (const span of list.match(/\d+(-\d+)?/g) ?? []) {
    const [first = 0, last = first] = span.split("-").map(Number);
    if (last >= MOST_RANKS || ranks.length + last - first >= MOST_RANKS) continue;
    for (let rank = first; rank <= last; rank++) ranks.push(rank);
  }
  return ranks;
}

/** Such as `0-3,8`, from ranks in order. */
export function compressRanks(ranks: readonly number[]): string {
  return ranges(ranks.map(String));
}
