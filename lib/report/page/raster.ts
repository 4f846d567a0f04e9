/**
 * Paints rectangles by how much of each pixel they cover. That is far quicker than the canvas for a
 * million small ones, and a pixel that many share shows their true mix, whichever came last.
 */
export class Raster {
  /** Red, green, blue and cover for each pixel, the colours weighted by cover. */
  readonly #sums: Float32Array;
  readonly #image: ImageData;
  readonly #canvas: OffscreenCanvas;

  constructor(readonly width: number, readonly height: number) {
    this.#sums = new Float32Array(4 * width * height);
    this.#image = new ImageData(width, height);
    this.#canvas = new OffscreenCanvas(width, height);
  }

  /** `colour` is 0xRRGGBB. */
  fill(left: number, top: number, right: number, bottom: number, colour: number): void {
    const sums = this.#sums, { width, height } = this;
    const red = colour >> 16, green = colour >> 8 & 255, blue = colour & 255;
    const firstX = left > 0 ? left | 0 : 0, endX = right < width ? right : width;
    const endY = bottom < height ? bottom : height;
    for (let y = top > 0 ? top | 0 : 0; y < endY; y++) {
      const rowCover = (y + 1 < bottom ? y + 1 : bottom) - (y > top ? y : top);
      for (let x = firstX, at = 4 * (y * width + x); x < endX; x++, at += 4) {
        const cover = rowCover * ((x + 1 < right ? x + 1 : right) - (x > left ? x : left));
        sums[at]! += red * cover;
        sums[at + 1]! += green * cover;
        sums[at + 2]! += blue * cover;
        sums[at + 3]! += cover;
      }
    }
  }

  /** What was filled since the last call. */
  take(): OffscreenCanvas {
    const sums = this.#sums, pixels = this.#image.data;
    for (let at = 0; at < sums.length; at += 4) {
      const cover = sums[at + 3]!;
      pixels[at + 3] = 255 * cover;
      if (cover === 0) continue;
      pixels[at] = sums[at]! / cover;
      pixels[at + 1] = sums[at + 1]! / cover;
      pixels[at + 2] = sums[at + 2]! / cover;
    }
    sums.fill(0);
    this.#canvas.getContext("2d")!.putImageData(this.#image, 0, 0);
    return this.#canvas;
  }
}
