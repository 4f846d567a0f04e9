/** The values that ranks exchange: their size, their copies and their reductions. */

const NUMBER_BYTES = 8;

/** An array or a typed array. */
interface Elements {
  readonly length: number;
  readonly BYTES_PER_ELEMENT?: number;
  [index: number]: unknown;
  slice(): Elements;
}

function isTypedArray(value: unknown): value is Elements {
  return ArrayBuffer.isView(value) && !(value instanceof DataView);
}

/** Copies a value. `structuredClone` is slow, and copies the whole buffer behind a typed array. */
export function copyOf<Value>(value: Value): Value {
  if (isPrimitive(value)) return value;
  // Not `slice`: that of a Buffer shares its memory.
  if (isTypedArray(value)) {
    return Object.getPrototypeOf(Uint8Array.prototype).slice.call(value);
  }
  if (Array.isArray(value) && value.every(isPrimitive)) return value.slice() as Value;
  return structuredClone(value);
}

function isPrimitive(value: unknown): boolean {
  return value === null || (typeof value !== "object" && typeof value !== "function");
}

/** The sum of its leaves, as a C program would send them: keys and structure are free. */
export function sizeBytesOf(value: unknown, seen?: Set<unknown>): number {
  if (typeof value === "number" || typeof value === "bigint") return NUMBER_BYTES;
  if (typeof value === "boolean") return 1;
  if (typeof value === "string") return new TextEncoder().encode(value).length;
  if (typeof value !== "object" || value === null || seen?.has(value)) return 0;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return value.byteLength;
  if (value instanceof Date) return NUMBER_BYTES;
  // Only the ancestors are remembered, so a cycle ends, and a part used twice counts twice.
  const ancestors = (seen ?? new Set()).add(value);
  const parts = Symbol.iterator in value ? value as Iterable<unknown> : Object.values(value);
  let sizeBytes = 0;
  for (const part of parts) sizeBytes += sizeBytesOf(part, ancestors);
  ancestors.delete(value);
  return sizeBytes;
}

/** Algorithms cut a reduction between elements, never inside one. */
export function elementBytesOf(value: unknown, sizesBytes: readonly number[]): number {
  const isNumeric = typeof (Array.isArray(value) ? value[0] : value) === "number";
  const bytes = isTypedArray(value) ? value.BYTES_PER_ELEMENT! : isNumeric ? NUMBER_BYTES : 1;
  return sizesBytes.every((sizeBytes) => sizeBytes % bytes === 0) ? bytes : 1;
}

type Arithmetic = (left: number, right: number) => number;

// Written with operators, so that they serve for BigInts too.
const ARITHMETIC = new Map<unknown, Arithmetic>([
  ["sum", (left, right) => left + right],
  ["product", (left, right) => left * right],
  ["min", (left, right) => right < left || Number.isNaN(right) ? right : left],
  ["max", (left, right) => right > left || Number.isNaN(right) ? right : left],
]);

export const REDUCTION_NAMES = [...ARITHMETIC.keys()].map((name) => `"${name}"`).join(", ");

export type Combine = (left: unknown, right: unknown) => unknown;

/** The function may change and return its left argument. */
export function namedCombiner(reduction: string): Combine | undefined {
  const arithmetic = ARITHMETIC.get(reduction);
  if (arithmetic === undefined) return undefined;
  return function combine(left, right): unknown {
    if ((typeof left === "number" || typeof left === "bigint") && typeof right === typeof left) {
      return arithmetic(left as number, right as number);
    }
    if (!hasElements(left) || !hasElements(right) || left.length !== right.length) {
      throw new TypeError(
        `Cannot take the "${reduction}" of these values: every rank must give a number, or ` +
          "arrays of numbers of one length. For other values, give a function",
      );
    }
    for (let index = 0; index < left.length; index++) {
      left[index] = combine(left[index], right[index]);
    }
    return left;
  };
}

function hasElements(value: unknown): value is Elements {
  return Array.isArray(value) || isTypedArray(value);
}
