/**
 * A report as bytes: the length of a JSON text, that text, then the typed arrays that it refers to.
 * Each part starts at a multiple of 8, so the page uses the arrays where they lie.
 */

import type { Report } from "./model.ts";

const ALIGNMENT = 8;

interface Reference {
  readonly array: "float" | "integer";
  readonly offset: number;
  readonly length: number;
}

function aligned(byteCount: number): number {
  return Math.ceil(byteCount / ALIGNMENT) * ALIGNMENT;
}

export function pack(report: Report): Uint8Array<ArrayBuffer> {
  const parts: [bytes: Uint8Array, offset: number][] = [];
  let size = 0;
  const json = new TextEncoder().encode(JSON.stringify(report, (_, value) => {
    if (!(value instanceof Float64Array || value instanceof Int32Array)) return value;
    const array = value instanceof Float64Array ? "float" : "integer", offset = size;
    parts.push([new Uint8Array(value.buffer, value.byteOffset, value.byteLength), offset]);
    size += aligned(value.byteLength);
    return { array, offset, length: value.length } satisfies Reference;
  }));
  const base = ALIGNMENT + aligned(json.length), packed = new Uint8Array(base + size);
  new DataView(packed.buffer).setUint32(0, json.length);
  packed.set(json, ALIGNMENT);
  for (const [bytes, offset] of parts) packed.set(bytes, base + offset);
  return packed;
}

export function unpack(buffer: ArrayBuffer): Report {
  const jsonLength = new DataView(buffer).getUint32(0), base = ALIGNMENT + aligned(jsonLength);
  const json = new TextDecoder().decode(new Uint8Array(buffer, ALIGNMENT, jsonLength));
  // A reviver would do the same, but is slow on the names of many jobs.
  const restore = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(restore);
    if (!("array" in value)) {
      return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, restore(it)]));
    }
    const { array, offset, length } = value as Reference;
    return new (array === "float" ? Float64Array : Int32Array)(buffer, base + offset, length);
  };
  return restore(JSON.parse(json)) as Report;
}
