/** Keeps the numbers of JSON as they were written, where a double loses digits or a `.0`. */

/** The member in which an object or a list keeps them. Spreading an object copies it. */
const SPELLINGS = Symbol("spellings");

/** Found in every number that `String` would spell otherwise. */
const UNUSUAL_SPELLING = /\d[.eE]|\d{16}|-0/;

interface Holder {
  [SPELLINGS]?: Map<string, string>;
}

/** Parses JSON and keeps the spelling of its numbers. Any but whole numbers make it slow. */
export function parseKeepingNumbers(text: string): unknown {
  if (!UNUSUAL_SPELLING.test(text)) return JSON.parse(text);
  try {
    return JSON.parse(text, noteSpelling);
  } catch (error) {
    // A reviver recurses. What nests this deep is refused by whoever would write it again.
    if (error instanceof RangeError) return JSON.parse(text);
    throw error;
  }
}

/** How a number in what `parseKeepingNumbers` gave was written, unless `String` gives just that. */
export function spellingOf(holder: object, key: string | number): string | undefined {
  return (holder as Holder)[SPELLINGS]?.get(String(key));
}

function noteSpelling(
  this: Holder,
  key: string,
  value: unknown,
  at?: { source?: string },
): unknown {
  if (typeof value === "number" && at?.source !== undefined && at.source !== String(value)) {
    (this[SPELLINGS] ??= new Map()).set(key, at.source);
  }
  return value;
}
