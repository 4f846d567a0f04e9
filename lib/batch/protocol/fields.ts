/** Reads the JSON of a message, in either version of the protocol. */

import { IdSet } from "../../base/mod.ts";
import {
  isObject,
  JsonFields,
  type JsonObject,
  parseKeepingNumbers,
} from "../../base/formats/mod.ts";
import { excerpt, ProtocolError } from "./protocol_error.ts";

/** Deeper JSON would exhaust the stack, here or in the scheduler. */
export const NESTING_LIMIT = 500;

export function parseJson(text: string, keepsNumbers = false): unknown {
  try {
    return keepsNumbers ? parseKeepingNumbers(text) : JSON.parse(text);
  } catch (error) {
    throw new ProtocolError(`it is not JSON: ${excerpt((error as SyntaxError).message)}`);
  }
}

/** A JSON value as a message shows it. */
export function shown(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "number") return String(value);
  return isTooDeep(value) ? "nested too deep" : excerpt(JSON.stringify(value));
}

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth >= NESTING_LIMIT || Object.values(value).some((item) => isTooDeep(item, depth + 1));
}

/** An object in a message. A field that is absent or of another type is a `ProtocolError`. */
export class MessageFields extends JsonFields {
  /** `path` leads to the object from the top of the message, for which it is empty. */
  constructor(json: unknown, private readonly path: string) {
    if (!isObject(json)) {
      throw new ProtocolError(`${path || "it"} is ${shown(json)}, and must be an object`);
    }
    super(json);
  }

  date(key: string): number {
    const value = this.json[key];
    return Number.isFinite(value) ? value as number : this.refuse(key, "a finite number");
  }

  /** Written as a number or as text. */
  whole(key: string): number {
    const value = this.json[key];
    const number = typeof value === "string" && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value;
    return Number.isSafeInteger(number) ? number as number : this.refuse(key, "a whole number");
  }

  hosts(key: string): IdSet {
    const value = this.json[key];
    return (typeof value === "string" && IdSet.parse(value)) ||
      this.refuse(key, 'host ids such as "0-2 5"');
  }

  choice<Word extends string>(key: string, words: readonly Word[], byDefault?: Word): Word {
    const value = this.valueOr(key, byDefault);
    return words.find((word) => word === value) ?? this.refuse(key, words.join(" or "));
  }

  texts(key: string): string[] {
    const value = this.json[key];
    const holds = Array.isArray(value) && value.every((item) => typeof item === "string");
    return holds ? value : this.refuse(key, "a list of texts");
  }

  child(key: string): MessageFields {
    return new MessageFields(this.json[key], this.#pathTo(key));
  }

  children(key: string): MessageFields[] {
    return this.list(key).map((item, at) => new MessageFields(item, `${this.#pathTo(key)}[${at}]`));
  }

  /** An object that someone else interprets, so its depth is checked here. */
  override object(key: string): JsonObject {
    return isTooDeep(this.json[key]) ? this.refuse(key, "an object") : super.object(key);
  }

  refuse(key: string, expected: string): never {
    throw new ProtocolError(
      `${excerpt(this.#pathTo(key))} is ${shown(this.json[key])}, and must be ${expected}`,
    );
  }

  #pathTo(key: string): string {
    return this.path === "" ? key : `${this.path}.${key}`;
  }
}
