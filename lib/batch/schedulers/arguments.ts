/** Checks what a scheduler passes, since nothing checks a plug-in's types before it runs. */

import { IdSet, shown, suggestion } from "../../base/mod.ts";
import type { JsonFields } from "./api.ts";

export function wrongArgument(method: string, expected: string, value: unknown): TypeError {
  return new TypeError(`cluster.${method} takes ${expected}, not ${shown(value)}`);
}

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.iterator in value;
}

export function isIndex(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0;
}

export function hostsArgument(method: string, value: unknown): IdSet {
  if (value instanceof IdSet) return value;
  const ids = isIterable(value) ? [...value] : undefined;
  if (ids?.every(isIndex)) return IdSet.from(ids);
  throw wrongArgument(method, "hosts as an IdSet or an array of ids", value);
}

export function textArgument(method: string, what: string, value: unknown): string {
  if (typeof value === "string") return value;
  throw wrongArgument(method, `${what} as a string`, value);
}

export function objectArgument(
  method: string,
  what: string,
  value: unknown,
  knownKeys?: readonly string[],
): JsonFields {
  if (typeof value !== "object" || value === null || isIterable(value)) {
    throw wrongArgument(method, `${what} as a plain object`, value);
  }
  const unknown = knownKeys && Object.keys(value).find((key) => !knownKeys.includes(key));
  if (unknown === undefined) return value as JsonFields;
  const hint = suggestion(unknown, knownKeys!) || `: it knows ${knownKeys!.join(", ")}`;
  throw new TypeError(`cluster.${method} knows no "${unknown}" in ${what}${hint}`);
}

/** A copy, so that the scheduler may go on changing its own. */
export function jsonArgument(method: string, what: string, value: unknown): JsonFields {
  return JSON.parse(JSON.stringify(objectArgument(method, what, value)));
}
