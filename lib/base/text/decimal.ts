/** The one spelling of a number in users' files. `Number` alone would also take "" and "0x10". */

export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** The finite number that `text` spells, or NaN. */
export function numberIn(text: string): number {
  const value = DECIMAL.test(text) ? Number(text) : NaN;
  return Number.isFinite(value) ? value : NaN;
}
