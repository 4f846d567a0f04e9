/** Colours that read on white and on black, also for colour-blind readers. */

/** Okabe and Ito's set, with a darker yellow and grey for black. */
export const CATEGORIES = [
  "#1f83c4",
  "#e69f00",
  "#009e73",
  "#d55e00",
  "#cc79a7",
  "#7cc7f0",
  "#d9cd3c",
  "#8a8f98",
] as const;

/** The colours of a scale, ever lighter from low values to high ones. */
export const RAMP = [
  "#4b4b9b",
  "#3a6ba5",
  "#2c8aa0",
  "#25a692",
  "#55bf72",
  "#a3d045",
  "#f0d028",
] as const;

/** Of what the real machine did, beside the simulations' colours. */
export const REAL = CATEGORIES[7];
export const OUTAGE = "#e0245e";

export function categoryColour(position: number): string {
  return CATEGORIES[position % CATEGORIES.length]!;
}

/** Black or white, whichever reads on 0xRRGGBB. */
export function inkOn(colour: number): string {
  const lightness = 0.3 * (colour >> 16) + 0.6 * (colour >> 8 & 255) + 0.1 * (colour & 255);
  return lightness > 130 ? "#111" : "#fff";
}
