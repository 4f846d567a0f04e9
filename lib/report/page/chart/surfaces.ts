/** The two ways to paint many rectangles: as pixels, and as shapes that stay sharp at any size. */

import { inkOn } from "../colours.ts";
import { element } from "../dom.ts";
import { boxPath, type Frame } from "./scene.ts";
import { addText, FONT_FAMILY, FONT_PIXELS } from "./text.ts";

/** An edge at the bottom of a column changes the two pixels below it, which are never read. */
const SPARE_ROWS = 2;
/** Less cover than this is invisible, or is what rounding has left of an edge. */
const LEAST_COVER = 0.002;

export interface BlockLabel {
  readonly text: string;
  /** Its middle, in the frame's pixels. */
  readonly x: number;
  readonly y: number;
  /** Of its rectangle. */
  readonly colour: number;
}

export interface Surface {
  /** How many of its units a pixel of the frame has. */
  readonly dots: number;
  /** `colour` is 0xRRGGBB. */
  fill(left: number, top: number, right: number, bottom: number, colour: number): void;
  /** Puts in the frame what was filled since the last call. */
  finish(frame: Frame, labels: readonly BlockLabel[]): void;
}

/**
 * Paints rectangles by how much of each pixel they cover. That is far quicker than the canvas for a
 * million small ones, and a pixel that many share shows their true mix, whichever came last.
 */
export class Raster implements Surface {
  /**
   * Column by column, how red, green, blue and cover change from the pixel above, the colours
   * weighted by cover. A rectangle thus costs only its top and bottom edges.
   */
  readonly #changes: Float32Array;
  readonly #image: ImageData;
  readonly #canvas = element("canvas");
  readonly #width: number;
  readonly #height: number;

  constructor(frame: Frame, readonly dots: number) {
    this.#width = this.#canvas.width = Math.round(frame.width * dots);
    this.#height = this.#canvas.height = Math.round(frame.height * dots);
    this.#changes = new Float32Array(4 * this.#width * (this.#height + SPARE_ROWS));
    this.#image = new ImageData(this.#width, this.#height);
  }

  suits({ width, height }: Frame, dots: number): boolean {
    return Math.round(width * dots) === this.#width && Math.round(height * dots) === this.#height;
  }

  fill(left: number, top: number, right: number, bottom: number, colour: number): void {
    const changes = this.#changes, stride = 4 * (this.#height + SPARE_ROWS);
    const red = colour >> 16, green = colour >> 8 & 255, blue = colour & 255;
    const from = top > 0 ? top : 0, to = bottom < this.#height ? bottom : this.#height;
    const endX = right < this.#width ? right : this.#width;
    for (let x = left > 0 ? left | 0 : 0; x < endX; x++) {
      const cover = (x + 1 < right ? x + 1 : right) - (x > left ? x : left);
      addEdge(changes, x * stride, from, cover, red, green, blue);
      addEdge(changes, x * stride, to, -cover, red, green, blue);
    }
  }

  finish(frame: Frame, labels: readonly BlockLabel[]): void {
    const context = this.#canvas.getContext("2d")!, { dots } = this;
    this.#sumChanges();
    context.putImageData(this.#image, 0, 0);
    context.font = `${FONT_PIXELS * dots}px ${FONT_FAMILY}`;
    context.textAlign = "center";
    for (const { text, x, y, colour } of labels) {
      context.fillStyle = inkOn(colour);
      context.fillText(text, x * dots, (y + FONT_PIXELS / 3) * dots);
    }
    frame.backdrop = this.#canvas;
  }

  /** Sets the pixels, and leaves no change behind. */
  #sumChanges(): void {
    const changes = this.#changes, pixels = new Int32Array(this.#image.data.buffer);
    const width = this.#width, { length } = pixels;
    const bits = new Int32Array(changes.buffer);
    for (let x = 0, at = 0; x < width; x++, at += 4 * SPARE_ROWS) {
      let red = 0, green = 0, blue = 0, cover = 0, colour = 0;
      for (let pixel = x; pixel < length; pixel += width, at += 4) {
        // Most pixels are as the one above.
        if (bits[at]! | bits[at + 1]! | bits[at + 2]! | bits[at + 3]!) {
          red += changes[at]!;
          green += changes[at + 1]!;
          blue += changes[at + 2]!;
          cover += changes[at + 3]!;
          changes[at] =
            changes[at + 1] =
            changes[at + 2] =
            changes[at + 3] =
              0;
          const share = 1 / cover, alpha = cover < 1 ? 255 * cover + 0.5 : 255;
          colour = cover < LEAST_COVER
            ? 0
            : red * share + 0.5 | green * share + 0.5 << 8 | blue * share + 0.5 << 16 | alpha << 24;
        }
        pixels[pixel] = colour;
      }
    }
  }
}

/** The pixel that holds the edge gets its share of the change, and the next one the rest. */
function addEdge(
  changes: Float32Array,
  column: number,
  y: number,
  cover: number,
  red: number,
  green: number,
  blue: number,
): void {
  const row = y | 0, at = column + 4 * row, later = cover * (y - row), here = cover - later;
  changes[at]! += red * here;
  changes[at + 1]! += green * here;
  changes[at + 2]! += blue * here;
  changes[at + 3]! += here;
  changes[at + 4]! += red * later;
  changes[at + 5]! += green * later;
  changes[at + 6]! += blue * later;
  changes[at + 7]! += later;
}

/** One path for each colour, which keeps a file small and shows no seams. */
export class Shapes implements Surface {
  readonly dots = 1;
  readonly #paths = new Map<number, string>();

  constructor(private readonly frame: Frame) {}

  fill(left: number, top: number, right: number, bottom: number, colour: number): void {
    const { width, height } = this.frame;
    const box = boxPath(
      Math.max(0, left),
      Math.max(0, top),
      Math.min(width, right),
      Math.min(height, bottom),
    );
    this.#paths.set(colour, (this.#paths.get(colour) ?? "") + box);
  }

  finish({ area }: Frame, labels: readonly BlockLabel[]): void {
    for (const [colour, path] of this.#paths) {
      area.append("path").attr("d", path).attr("fill", `#${colour.toString(16).padStart(6, "0")}`);
    }
    for (const { text, x, y, colour } of labels) {
      addText(area, [text], x, y).attr("fill", inkOn(colour)).attr("text-anchor", "middle");
    }
  }
}
