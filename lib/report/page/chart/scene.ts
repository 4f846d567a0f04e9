/** What a chart shows at one moment. The screen, the printer and saved files all draw from it. */

import type { ScaleContinuousNumeric, Selection } from "../d3.ts";
import type { Axis } from "./axes.ts";

/** A part of an SVG picture. */
export type Group<Tag extends SVGElement = SVGGElement> = Selection<
  Tag,
  undefined,
  null,
  undefined
>;

/** An entry of a legend. With no dash and no symbol, it is a patch. */
export interface Key {
  readonly name: string;
  readonly colour: string;
  /** Of a line: the lengths of its dashes and gaps, or none if it is solid. */
  readonly dash?: readonly number[];
  /** A position among d3's symbols. */
  readonly symbol?: number;
  readonly isHollow?: boolean;
}

export type Details = readonly (readonly [label: Key | string, value: string])[];

/** The area between the axes. Pixels count from its top left corner. */
export interface Frame {
  readonly area: Group;
  readonly width: number;
  readonly height: number;
  readonly x: ScaleContinuousNumeric<number, number>;
  readonly y: ScaleContinuousNumeric<number, number>;
  /** Whether it is printed or saved, where sharpness counts and speed does not. */
  readonly isPaper: boolean;
  /** What lies beneath the area, if a layer paints pixels. */
  backdrop?: HTMLCanvasElement;
}

/** An item that the reader points at. */
export interface Spot {
  readonly x: number;
  readonly y: number;
  /** An SVG path that marks it. */
  readonly outline: string;
  readonly details: Details;
}

/** Marks of one kind. Its items are numbers, which only it understands. */
export interface Layer {
  draw(frame: Frame): void;
  /** Those in view, in the order in which the keys visit them. */
  items(): readonly number[] | Int32Array;
  itemAt(frame: Frame, x: number, y: number): number | undefined;
  /** Nothing if the item is out of view. */
  spot(frame: Frame, item: number): Spot | undefined;
}

export type Cell = string | number;

export interface Scene {
  readonly x: Axis;
  readonly y: Axis;
  /** Of the area between the axes. It grows if an axis must keep all its labels. */
  readonly heightPixels: number;
  readonly keys: readonly Key[];
  /** What a reader must know of this picture, a sentence each. */
  readonly remarks?: readonly string[];
  /** From the bottom up. */
  readonly layers: readonly Layer[];
  /** Adds marks that have no details. */
  decorate?(frame: Frame): void;
  /** The data in view, under a header. NaN is an empty cell. */
  rows(): Cell[][];
}

export function boxPath(left: number, top: number, right: number, bottom: number): string {
  const [x, y, endX, endY] = [left, top, right, bottom].map((it) => Math.round(100 * it) / 100);
  return `M${x},${y}H${endX}V${endY}H${x}Z`;
}
