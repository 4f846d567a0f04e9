/** A chart as a file to take away: a picture on white with its title, or its data. */

import { inertCell } from "../../../base/mod.ts";
import { create, csvFormatRows } from "../d3.ts";
import { button, element } from "../dom.ts";
import { drawPicture } from "./picture.ts";
import type { Cell, Scene } from "./scene.ts";
import { addText, FONT_FAMILY, FONT_PIXELS, LINE_PIXELS, wrap } from "./text.ts";

const MARGIN_PIXELS = 12;
const INK = "#111";
/** Dots of a PNG for each pixel, which gives some 300 to an inch of a printed page. */
export const PAPER_DOTS = 3;

/** `width` is that of the picture, whatever the window's. */
export function saveButtons(title: string, width: number, scene: () => Scene): HTMLElement {
  const formats: Record<string, () => Blob | Promise<Blob>> = {
    SVG: () => new Blob([svgOf(title, scene(), width)], { type: "image/svg+xml" }),
    PNG: () => pngOf(svgOf(title, scene(), width)),
    CSV: () => new Blob([csvOf(scene().rows())], { type: "text/csv" }),
  };
  const stem = title.match(/[\p{L}\p{N}_]+/gu)?.join("-").slice(0, 80) ?? "chart";
  const buttons = Object.entries(formats).map(([format, make]) => {
    const save = async () => download(await make(), `${stem}.${format.toLowerCase()}`);
    return Object.assign(button(format, save), { title: `Save as ${format}` });
  });
  return element("span", "buttons save", ...buttons);
}

function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function svgOf(title: string, scene: Scene, width: number): string {
  const { svg: picture, height, frame } = drawPicture(scene, width, true);
  if (frame.backdrop !== undefined) {
    frame.area.insert("image", ":first-child").attr("xlink:href", frame.backdrop.toDataURL())
      .attr("width", frame.width).attr("height", frame.height).attr("preserveAspectRatio", "none");
  }
  // Bold letters are wider than those that `wrap` measures.
  const lines = wrap(title, width / 1.2), top = MARGIN_PIXELS + lines.length * LINE_PIXELS + 8;
  const size = [width + 2 * MARGIN_PIXELS, top + height + MARGIN_PIXELS] as const;
  const sheet = create("svg").attr("width", size[0]).attr("height", size[1])
    .attr("viewBox", `0 0 ${size.join(" ")}`).attr("color", INK).attr("fill", INK)
    .attr("font-family", FONT_FAMILY).attr("font-size", FONT_PIXELS);
  sheet.append("title").text(lines.join(""));
  sheet.append("rect").attr("width", size[0]).attr("height", size[1]).attr("fill", "#fff");
  addText(sheet.append("g"), lines, MARGIN_PIXELS, MARGIN_PIXELS + LINE_PIXELS / 2)
    .attr("font-weight", "bold");
  sheet.append(() => picture.select<SVGGElement>("g").node()!)
    .attr("transform", `translate(${MARGIN_PIXELS},${top})`);
  return new XMLSerializer().serializeToString(sheet.node()!);
}

async function pngOf(svg: string): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(PAPER_DOTS * image.width, PAPER_DOTS * image.height);
  canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
  return await canvas.convertToBlob();
}

function csvOf(rows: Cell[][]): string {
  // Fifteen digits drop the noise of a subtraction, and no digit of a result file.
  const textOf = (cell: Cell) =>
    typeof cell === "string"
      ? inertCell(cell)
      : Number.isNaN(cell)
      ? ""
      : `${+cell.toPrecision(15)}`;
  return `${csvFormatRows(rows.map((row) => row.map(textOf)))}\n`;
}
