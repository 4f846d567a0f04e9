/** JSON text that can say on which line a value stands. Only a fault pays for that. */

import {
  createScanner,
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { InputError, type OnFault, type Place, reasonOf } from "../mod.ts";
import { parseKeepingNumbers } from "./json_numbers.ts";

export type JsonPath = readonly (string | number)[];

const SLOW_PARSER_DEPTH = 500;

const ADVICE: Readonly<Record<string, string>> = {
  InvalidSymbol: "put text in double quotes, and write no NaN or Infinity",
  InvalidCommentToken: "remove the comment",
  PropertyNameExpected: "put the name in double quotes, or remove the comma before it",
  ValueExpected: "add a value, or remove the comma before it",
  CommaExpected: "add a comma before this",
  ColonExpected: "add a colon after the name",
  CloseBraceExpected: 'add the missing "}", or check that the file is whole',
  CloseBracketExpected: 'add the missing "]", or check that the file is whole',
  EndOfFileExpected: "remove what follows the outermost object",
  UnexpectedEndOfString: "close the double quotes",
};

export class JsonText {
  #parsed: { readonly tree: Node | undefined; readonly errors: ParseError[] } | undefined;

  constructor(
    private readonly text: string,
    private readonly file: string,
    private readonly firstLine = 1,
  ) {}

  /** The value, or nothing once a fault of syntax has been reported. */
  parse(onFault: OnFault, keepsNumbers = false): unknown {
    try {
      return keepsNumbers ? parseKeepingNumbers(this.text) : JSON.parse(this.text);
    } catch (cause) {
      const [error] = this.#parseSlowly().errors;
      const advice = this.text.trim() === ""
        ? "the file is empty"
        : error && ADVICE[printParseErrorCode(error.error)];
      const fix = advice ?? reasonOf(cause).replace(/ in JSON at position.*/s, "");
      onFault(new InputError(`Cannot read the JSON: ${fix}`, this.#placeAt(error?.offset ?? 0)));
    }
  }

  placeOf(path: JsonPath): Place {
    const node = this.#nodeAt(path);
    return node === undefined ? { file: this.file } : this.#placeAt(node.offset);
  }

  /** The keys that an object has a second time. `JSON.parse` keeps the last without a word. */
  repeatedKeysOf(path: JsonPath): { key: string; place: Place }[] {
    const seen = new Set<string>();
    return (this.#nodeAt(path)?.children ?? []).flatMap((property) => {
      const key = property.children![0]!.value as string;
      if (seen.has(key)) return [{ key, place: this.#placeAt(property.offset) }];
      seen.add(key);
      return [];
    });
  }

  #nodeAt(path: JsonPath): Node | undefined {
    const { tree } = this.#parseSlowly();
    return tree && findNodeAtLocation(tree, [...path]);
  }

  #parseSlowly(): { readonly tree: Node | undefined; readonly errors: ParseError[] } {
    if (this.#parsed !== undefined) return this.#parsed;
    const errors: ParseError[] = [];
    const parse = (text: string) => parseTree(text, errors, { disallowComments: true });
    try {
      return this.#parsed = { tree: parse(this.text), errors };
    } catch (error) {
      // This parser recurses, so what follows absurd nesting has no line numbers.
      if (!(error instanceof RangeError)) throw error;
      return this.#parsed = { tree: parse(this.text.slice(0, shallowLength(this.text))), errors };
    }
  }

  #placeAt(offset: number): Place {
    let line = this.firstLine;
    for (let at = -1; (at = this.text.indexOf("\n", at + 1)) >= 0 && at < offset;) line++;
    return { file: this.file, line };
  }
}

/** How much of `text` comes before it nests too deep for the slow parser. */
function shallowLength(text: string): number {
  const scanner = createScanner(text, true);
  for (let depth = 0; depth <= SLOW_PARSER_DEPTH && scanner.getPosition() < text.length;) {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === "[" || first === "{") depth++;
    else if (first === "]" || first === "}") depth--;
  }
  return scanner.getTokenOffset();
}
