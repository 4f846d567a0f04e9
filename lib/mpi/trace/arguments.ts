import { type InputError, plural } from "../../base/mod.ts";
import { ANY_SOURCE, ANY_TAG, MAX_TAG, NO_RANK } from "../action.ts";
import type { Assumptions } from "./assumptions.ts";
import { DATATYPE_BYTES } from "./datatypes.ts";
import { type DialectJudge, LAST_DATATYPE_OF_2018 } from "./dialect.ts";
import { NAMES } from "./names.ts";
import type { Tokenizer } from "./tokenizer.ts";

/** With the largest datatype, of 32 bytes, a size is still an exact double. */
const MAX_COUNT = 2 ** 48;
const DERIVED_DATATYPE = -1;

/** The arguments of the line last read, each checked for what it stands for. */
export class Arguments {
  /** The size of an element when a line gives no datatype. */
  defaultElementBytes = 1;
  /** How many ranks the line's communicator has. */
  memberCount: number;

  constructor(
    readonly tokens: Tokenizer,
    private readonly judge: DialectJudge,
    readonly rankCount: number,
    readonly assumptions: Assumptions,
  ) {
    this.memberCount = rankCount;
  }

  /** Checks that there are from `least` to `most` of them. */
  expect(least: number, most: number, usage: string): void {
    const count = this.tokens.argumentCount;
    if (count < least || count > most) throw this.wrongNumber(usage);
  }

  wrongNumber(usage: string): InputError {
    const { argumentCount, name } = this.tokens;
    const vectors = usage.includes("*")
      ? `, where * is one value for each of the ${this.memberCount} ranks ` +
        "(a collective on a smaller communicator cannot be replayed)"
      : "";
    const form = `RANK ${NAMES[name]} ${usage}`.trimEnd();
    return this.tokens.fault(
      `"${NAMES[name]}" cannot have ${plural(argumentCount, "argument")}: ` +
        `write ${form}${vectors}`,
    );
  }

  amount(index: number): number {
    const value = this.tokens.values[index]!;
    if (value < 0) throw this.#refuse("amount", index, "0 or more");
    return value;
  }

  count(index: number): number {
    const value = this.tokens.values[index]!;
    if (value < 0 || value > MAX_COUNT) throw this.#refuse("count", index, "0 to 2^48 elements");
    return Math.trunc(value);
  }

  /** Reads one count per rank, and returns their sum. */
  counts(first: number, into: Float64Array): number {
    let sum = 0;
    for (let rank = 0; rank < this.memberCount; rank++) {
      sum += into[rank] = this.count(first + rank);
    }
    return sum;
  }

  isRank(index: number, rankCount = this.memberCount): boolean {
    const value = this.tokens.values[index]!;
    return (value | 0) === value && value >= 0 && value < rankCount;
  }

  root(index: number): number {
    return index < this.tokens.argumentCount ? this.#rank("root", index, this.memberCount) : 0;
  }

  /** SimGrid records any source as it does no rank at all. */
  source(index: number): number {
    const value = this.tokens.values[index]!;
    return value === NO_RANK || value === ANY_SOURCE ? ANY_SOURCE : this.#rank("source", index);
  }

  destination(index: number): number {
    return this.tokens.values[index] === NO_RANK ? NO_RANK : this.#rank("destination", index);
  }

  tag(index: number, allowsAny: boolean): number {
    const value = this.tokens.values[index]!;
    if ((value | 0) === value && (value >= 0 || (allowsAny && value === ANY_TAG))) return value | 0;
    const any = allowsAny ? `, or ${ANY_TAG} for any tag` : "";
    throw this.#refuse("tag", index, `a whole number from 0 to ${MAX_TAG}${any}`);
  }

  /** Whether the datatype at `index` is a derived one, whose size was not recorded. */
  isDerived(index: number): boolean {
    return index < this.tokens.argumentCount && this.tokens.values[index] === DERIVED_DATATYPE;
  }

  /**
   * The size of the datatype at `index`, if the line goes that far. That of a derived type is 0,
   * unless the time depends on it, since `timedCount` elements of it travel.
   */
  elementBytes(index: number, timedCount: number): number {
    if (index >= this.tokens.argumentCount) return this.defaultElementBytes;
    const code = this.tokens.values[index]!;
    const isWhole = (code | 0) === code;
    if (isWhole && code >= 0 && code <= LAST_DATATYPE_OF_2018) return DATATYPE_BYTES[code | 0]!;
    if (code === DERIVED_DATATYPE) return timedCount > 0 ? this.#derivedBytes() : 0;
    if (isWhole && this.judge.is2018()) return this.defaultElementBytes;
    if (isWhole && code >= 0 && code < DATATYPE_BYTES.length) return DATATYPE_BYTES[code | 0]!;
    const codes = `a code from 0 to ${DATATYPE_BYTES.length - 1}`;
    throw this.#refuse("datatype", index, `${codes}, such as 0 (double), 1 (int) or 6 (byte)`);
  }

  #derivedBytes(): number {
    const { derivedBytes } = this.assumptions;
    if (derivedBytes !== undefined) return derivedBytes;
    throw this.tokens.fault(
      "Datatype -1 is a derived type, whose size was not recorded: write the size in bytes as the " +
        "count, with datatype 6, or give --assume derived-bytes:N if each element has N bytes",
    );
  }

  #rank(role: string, index: number, rankCount = this.rankCount): number {
    if (this.isRank(index, rankCount)) return this.tokens.values[index]! | 0;
    throw this.#refuse(role, index, `a rank from 0 to ${rankCount - 1}`);
  }

  #refuse(role: string, index: number, expected: string): InputError {
    const { name, values } = this.tokens;
    return this.tokens.fault(
      `The ${role} of "${NAMES[name]}" cannot be ${values[index]}: give ${expected}`,
    );
  }
}
