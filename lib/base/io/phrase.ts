import { invariant } from "../mod.ts";

/** ASCII text that an `OutputFile` writes many times, and so copies four bytes at a time. */
export class Phrase {
  readonly length: number;
  /** The first byte of each is its lowest. */
  readonly quads: number[] = [];

  constructor(text: string) {
    let quad = 0, allCodes = 0;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      allCodes |= code;
      quad = (index & 3) === 0 ? code : quad | code << 8 * (index & 3);
      this.quads[index >> 2] = quad;
    }
    invariant(allCodes < 128, "a phrase is ASCII");
    this.length = text.length;
  }
}
