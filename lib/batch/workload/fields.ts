/** Takes checked values out of the JSON objects of a workload, and says where a fault is. */

import { isObject, JsonFields, type JsonObject, type JsonPath } from "../../base/formats/mod.ts";
import { InputError, suggestion } from "../../base/mod.ts";

/**
 * Where every fault of an input goes. If it returns instead of throwing, reading goes on to the
 * next fault, and what is read must not be simulated.
 */
export type ReportFault = (causeAndFix: string, path: JsonPath) => void;

/** For JSON that comes from no file. */
export const throwFault: ReportFault = (causeAndFix) => {
  throw new InputError(causeAndFix);
};

/** Objects of one kind, such as the jobs of a file, each known by a key. */
export interface Collection<Key> {
  readonly report: ReportFault;
  pathOf(key: Key): JsonPath;
  /** Starts a sentence: `Job "7"`. */
  subjectOf(key: Key): string;
}

export const LARGEST_COUNT = 2 ** 31 - 1;
const MOST_SHOWN_CHARACTERS = 60;

export function isAmount(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value < Infinity;
}

export function isCount(value: unknown, least: number): value is number {
  return isAmount(value) && Number.isInteger(value) && value >= least && value <= LARGEST_COUNT;
}

/** A value in a few characters on one line, for a message. */
export function shown(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (isObject(value)) return "an object";
  if (typeof value !== "string") return String(value);
  const isLong = value.length > MOST_SHOWN_CHARACTERS;
  return JSON.stringify(isLong ? `${value.slice(0, MOST_SHOWN_CHARACTERS)}...` : value);
}

/** The fields of a job, a profile or an event. A faulty one yields a harmless value. */
export class Fields<Key = string> extends JsonFields {
  static of<Key>(json: unknown, collection: Collection<Key>, key: Key): Fields<Key> | undefined {
    if (isObject(json)) return new Fields(json, collection, key);
    const subject = collection.subjectOf(key);
    collection.report(`${subject} is ${shown(json)}: give an object`, collection.pathOf(key));
  }

  /** Opens an object that is not one of a collection. `subject` starts the sentence of a fault. */
  static ofOne(json: unknown, subject: string, report: ReportFault): Fields | undefined {
    return Fields.of(json, { report, pathOf: () => [], subjectOf: () => subject }, "");
  }

  private constructor(
    json: JsonObject,
    private readonly collection: Collection<Key>,
    private readonly key: Key,
  ) {
    super(json);
  }

  /** `predicate` goes on from the object's name. `path` starts at the object. */
  fault(predicate: string, ...path: JsonPath): void {
    const { collection, key } = this, fullPath = [...collection.pathOf(key), ...path];
    collection.report(`${collection.subjectOf(key)} ${predicate}`, fullPath);
  }

  refuse(name: string, wanted: string): void {
    const value = this.json[name];
    if (value === undefined) return this.fault(`has no "${name}": give ${wanted}`);
    const isQuotedNumber = typeof value === "string" && /^[\d.]+$/.test(value) &&
      wanted.includes("number");
    const hint = isQuotedNumber ? ", without quotes" : "";
    this.fault(`has ${shown(value)} as "${name}": give ${wanted}${hint}`, name);
  }

  amount(name: string, byDefault?: number): number {
    const value = this.valueOr(name, byDefault);
    if (isAmount(value)) return value;
    this.refuse(name, "a finite number from 0 up");
    return 0;
  }

  amounts(name: string): readonly number[] {
    const values = this.list(name);
    const index = values.findIndex((value) => !isAmount(value));
    const fix = "give finite numbers from 0 up";
    if (index >= 0) this.fault(`has ${shown(values[index])} in "${name}": ${fix}`, name, index);
    return values as readonly number[];
  }

  count(name: string, least: number, byDefault?: number): number {
    const value = this.valueOr(name, byDefault);
    if (isCount(value, least)) return value;
    this.refuse(name, `a whole number from ${least} to ${LARGEST_COUNT}`);
    return least;
  }

  choice<Word extends string>(
    name: string,
    words: readonly Word[],
    byDefault?: Word,
  ): Word | undefined {
    const value = this.valueOr(name, byDefault);
    if (words.includes(value as Word)) return value as Word;
    const advice = typeof value === "string" ? suggestion(value, words) : "";
    if (advice !== "") this.fault(`has the unknown ${name} ${shown(value)}${advice}`, name);
    else this.refuse(name, `one of ${words.join(", ")}`);
  }
}
