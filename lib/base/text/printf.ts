/** The one rounding of numbers to decimals, so that every output gives a date the same digits. */

/** `value` as C's `printf("%.*f")` writes it: never with an exponent, and a tie to the even digit. */
export function formatFixed(value: number, decimals: number): string {
  if (Math.abs(value) >= 1e21 && Number.isFinite(value)) {
    return `${BigInt(value)}${(0).toFixed(decimals).slice(1)}`;
  }
  // The exact ties are the odd multiples of 2^-(decimals + 1), and `toFixed` rounds all of them up.
  const isTieAboveEven = Math.abs(value * 2 ** (decimals + 1)) % 4 === 1;
  if (!isTieAboveEven) return value.toFixed(decimals);
  return value.toFixed(decimals + 1).slice(0, decimals > 0 ? -1 : -2);
}

/** The number that is read back from what `formatFixed` writes. */
export function roundFixed(value: number, decimals: number): number {
  return Number(formatFixed(value, decimals));
}
