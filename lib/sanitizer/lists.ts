/** Keeps a list of a million names to one line. */

const MOST_LISTED = 8;

export function shortened(names: readonly string[]): readonly string[] {
  if (names.length <= MOST_LISTED) return names;
  return [...names.slice(0, MOST_LISTED / 2), "...", names.at(-1)!];
}

/** Lists names briefly, as in `rank 3`, `ranks 0-3, 7` or `20 actors ("a", "b", ...)`. */
export function listNames(noun: string, names: readonly string[]): string {
  if (names.length === 1) return `${noun} ${names[0]}`;
  const ranges: string[] = [];
  for (let first = 0, last = 0; first < names.length; first = ++last) {
    if (ranges.length === MOST_LISTED) {
      return `${names.length} ${noun}s (${ranges.join(", ")}, ...)`;
    }
    while (names[last + 1] === String(Number(names[last]) + 1)) last++;
    ranges.push(first === last ? names[first]! : `${names[first]}-${names[last]}`);
  }
  return `${noun}s ${ranges.join(", ")}`;
}
