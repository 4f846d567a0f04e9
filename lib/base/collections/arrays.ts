/** The room in arrays that hot code fills again and again. */

type Column = Float64Array | Int32Array | Uint8Array | Uint16Array;

/** A copy of `column` with room for `length` entries. The new ones are zero. */
export function grown<T extends Column>(column: T, length: number): T {
  const larger = new (column.constructor as new (length: number) => T)(length);
  larger.set(column);
  return larger;
}

/** Setting its length would also give up its room. */
export function empty(list: unknown[]): void {
  while (list.length > 0) list.pop();
}
