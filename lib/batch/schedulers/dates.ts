/** The value that a scheduler reads when Batsim prints this one with 6 decimals. */
export function toSixDecimals(value: number): number {
  if (Number.isInteger(value) || !(Math.abs(value) < 2 ** 32)) return value;
  const scaled = value * 1e6, nearest = Math.round(scaled);
  if (nearest - scaled !== 0.5) return nearest / 1e6;
  // The product may have been rounded onto the tie. Only a true tie goes to the even digit.
  const isTie = Number.isInteger(value * 128);
  return isTie ? (nearest - Math.abs(nearest % 2)) / 1e6 : Number(value.toFixed(6));
}
