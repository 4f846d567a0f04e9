/** Takes checked values out of a JSON object that came from outside. */

export type JsonObject = { readonly [key: string]: unknown };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A field is required unless it is given a default. If `refuse` returns, it reads as empty. */
export abstract class JsonFields {
  constructor(readonly json: JsonObject) {}

  /** Reports a field that is missing or is not what is `wanted`. */
  abstract refuse(name: string, wanted: string): void;

  has(name: string): boolean {
    return this.json[name] !== undefined;
  }

  text(name: string, byDefault?: string): string {
    const value = this.valueOr(name, byDefault);
    if (typeof value === "string") return value;
    this.refuse(name, "a text in double quotes");
    return "";
  }

  list(name: string): readonly unknown[] {
    const value = this.json[name];
    if (Array.isArray(value)) return value;
    this.refuse(name, "a list");
    return [];
  }

  object(name: string): JsonObject {
    const value = this.json[name];
    if (isObject(value)) return value;
    this.refuse(name, "an object");
    return {};
  }

  protected valueOr(name: string, byDefault: unknown): unknown {
    const value = this.json[name];
    return value === undefined ? byDefault : value;
  }
}
