/** Damages a file in ways that its parser may well take for the real thing. */

import type { Random } from "../support/random.ts";

const NUMBERS = (
  "0 -0 1 -1 2 3 7 64 -2 0.5 1.5 -0.5 1e-9 1e-300 5e-324 1e15 1e18 1e30 1e300 1.7e308 1e999 " +
  "-1e999 2147483647 2147483648 4294967296 -2147483649 1000000000000 9007199254740993"
).split(" ");
const NEAR_NUMBERS = ["NaN", "nan", "Infinity", "-inf", "0x10", "1,5", "1e", "", ".", "1-0", "١"];
const WORDS = [
  ...["", " ", "__proto__", "constructor", "toString", "é😀", "=1+1", "a,b", 'a"b', "a!b", "../x"],
  ...["\x1b[2J", "\x9b2J\x07", "\0", "\r", "a\nb", "</script>", "%h", "0-1000000000000", "3-1"],
  "x".repeat(5000),
];
const DEEP = 20_000;
const VALUES = ["null", "true", "[]", "{}", "[[]]", '{"toString":1}', '"1"', "[null]", '"\\ud800"'];
const NUMBER = /(?<![A-Za-z\d.])-?\d+(\.\d+)?(e[-+]?\d+)?/g;
const WORD = /[A-Za-z_][\w!/-]*/g;
/** An attribute, an empty element, a quoted value, a cell, a field, a line. */
const PARTS = [/ \w+="[^"]*"/g, /<[^<>]*\/>/g, /(?<==")[^"]*/g, /[^,|;\n]+/g, /\S+ ?/g, /.*\n/g];

export function mutate(bytes: Uint8Array, random: Random): Uint8Array {
  if (bytes.includes(0) || random.chance(0.06)) return mutateBytes(bytes, random);
  let text = new TextDecoder().decode(bytes);
  for (let count = random.pick([1, 1, 1, 2, 2, 4]); count > 0; count--) {
    text = (random.chance(0.6) ? mutateJson(text, random) : undefined) ?? mutateText(text, random);
  }
  return new TextEncoder().encode(text);
}

function mutateText(text: string, random: Random): string {
  const replace = (pattern: RegExp, by: (old: string, other: string) => string) => {
    const matches = [...text.matchAll(pattern)];
    if (matches.length === 0) return text;
    const { 0: old, index } = random.pick(matches), fresh = by(old, random.pick(matches)[0]);
    // The same change everywhere keeps names and counts in agreement.
    if (random.chance(0.25)) return text.replace(pattern, (it) => it === old ? fresh : it);
    return text.slice(0, index) + fresh + text.slice(index + old.length);
  };
  const number = () => replace(NUMBER, () => random.pick(NUMBERS));
  return random.pick([
    number,
    number,
    number,
    () => replace(NUMBER, (old) => `${Number(old) + random.pick([-1, 1])}`),
    () => replace(NUMBER, () => random.pick(NEAR_NUMBERS)),
    () => replace(WORD, () => random.pick(WORDS)),
    () => replace(WORD, (_, other) => other),
    () => replace(random.pick(PARTS), () => ""),
    () => replace(random.pick(PARTS), (old) => old + old),
    () => replace(random.pick(PARTS), (_, other) => other),
  ])();
}

/** Changes one value of a JSON file, or of one line of it. Nothing if it is not JSON. */
function mutateJson(text: string, random: Random): string | undefined {
  const pieces = /^\{.*\}\n\{/.test(text) ? text.trimEnd().split("\n") : [text];
  const at = random.integer(0, pieces.length - 1), slots = [], raws = [];
  const raw = (json: string) => `@raw${raws.push(json) - 1}`;
  let root;
  try {
    root = JSON.parse(pieces[at], function (key, value) {
      if (key !== "") slots.push([this, key]);
      return value;
    });
  } catch {
    return undefined;
  }
  if (slots.length === 0) return undefined;
  const [owner, key] = random.pick(slots), [otherOwner, otherKey] = random.pick(slots);
  const other = structuredClone(otherOwner[otherKey]), isList = Array.isArray(owner);
  const deep = () => raw("[".repeat(DEEP) + "]".repeat(DEEP));
  random.pick([
    () => owner[key] = raw(random.pick(NUMBERS)),
    () => owner[key] = random.chance(0.2) ? deep() : raw(random.pick(VALUES)),
    () => owner[key] = random.pick(WORDS),
    () => owner[key] = random.chance(0.5) ? other : otherKey,
    () => isList ? owner.splice(key, 1) : delete owner[key],
    () => isList ? owner.push(owner[key]) : owner[otherKey] = other,
    () => isList ? owner.reverse() : owner.extra = random.chance(0.5) ? deep() : raw("1e999"),
  ])();
  pieces[at] = JSON.stringify(root).replace(/"@raw(\d+)"/g, (_, index) => raws[index]);
  return pieces.join("\n");
}

function mutateBytes(original: Uint8Array, random: Random): Uint8Array {
  const bytes = original.slice();
  if (random.chance(0.3)) return bytes.subarray(0, random.integer(0, bytes.length));
  // Most of a flight recording is padding.
  const used = [];
  bytes.forEach((byte, at) => byte !== 0 && used.push(at));
  for (let count = random.integer(1, 6); count > 0; count--) {
    const at = random.pick(used), aligned = at - at % 8;
    if (random.chance(0.3) && aligned + 8 <= bytes.length) {
      const value = Number(random.pick([...NUMBERS, "NaN"]));
      new DataView(bytes.buffer).setFloat64(aligned, value, true);
    } else bytes[at] = random.pick([0, 0xff, 0x80, 0x1b, random.integer(0, 255)]);
  }
  return bytes;
}
