/** Slurm's short way to name many hosts. */

import { InputError, type Place } from "../errors.ts";

const MOST_NAMES = 2 ** 20;
const HOST_LIST_ENTRY = /(?:[^,\s[]|\[[^\]]*\]?)+/g;
const RANGE = /^(\d{1,15})(?:-(\d{1,15}))?$/;

/** The names in a list such as `n[01-04,07],r[1-2]c[1-2]`, in its order. */
export function expandHostList(list: string, place?: Place): string[] {
  const fail = (cause: string) =>
    new InputError(`Cannot read the host list "${list.slice(0, 80)}": ${cause}`, place);
  const refuseOver = (count: number) => {
    if (count > MOST_NAMES) throw fail(`it may name ${MOST_NAMES} hosts at most`);
  };
  const numbersIn = (ranges: string) => {
    const numbers: string[] = [];
    for (const range of ranges.split(",")) {
      const [, first, last = first] = RANGE.exec(range.trim()) ?? [];
      const count = Number(last) - Number(first) + 1;
      if (!(count > 0)) throw fail(`"${range}" is no rising range, write one like 01-16`);
      refuseOver(numbers.length + count);
      for (let step = 0; step < count; step++) {
        numbers.push(String(Number(first) + step).padStart(first!.length, "0"));
      }
    }
    return numbers;
  };
  const names: string[] = [];
  for (const entry of list.match(HOST_LIST_ENTRY) ?? []) {
    let starts = [""];
    // What stands in brackets comes at the odd positions.
    for (const [at, piece] of entry.split(/\[([^[\]]*)\]/).entries()) {
      if (/[[\]]/.test(piece)) throw fail("its brackets do not pair up");
      const sequels = at % 2 === 0 ? [piece] : numbersIn(piece);
      refuseOver(names.length + starts.length * sequels.length);
      starts = starts.flatMap((start) => sequels.map((sequel) => start + sequel));
    }
    for (const name of starts) names.push(name);
  }
  return names;
}
