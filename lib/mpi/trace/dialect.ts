/** Which of the two spellings a trace is in. They read `send 1 8 2` differently. */

import { formatPlace, InputError, type OnFault, type Place, stopAtFault } from "../../base/mod.ts";
import { ActionKind } from "../action.ts";
import { FIRST_NAME_OF_2018, KIND_OF_NAME, NAMES } from "./names.ts";
import type { TraceText } from "./text.ts";
import { Tokenizer } from "./tokenizer.ts";
import { windowOn } from "./windows.ts";

export type Dialect = "2018" | "current";

export const LAST_DATATYPE_OF_2018 = 6;

export const enum Sign {
  None,
  Current,
  Of2018,
}

/** The dialect that a line with this name and so many arguments gives away. */
export function signOf(name: number, argumentCount: number): Sign {
  if (name >= FIRST_NAME_OF_2018) return Sign.Of2018;
  switch (name) {
    case ActionKind.Send:
    case ActionKind.SynchronousSend:
    case ActionKind.Recv:
      return argumentCount === 4 ? Sign.Current : argumentCount === 2 ? Sign.Of2018 : Sign.None;
    case ActionKind.Isend:
    case ActionKind.Irecv:
      if (argumentCount === 2) return Sign.Of2018;
      return argumentCount === 3 || argumentCount === 4 ? Sign.Current : Sign.None;
    case ActionKind.Wait:
    case ActionKind.Test:
      return argumentCount === 3 ? Sign.Current : argumentCount === 0 ? Sign.Of2018 : Sign.None;
  }
  return Sign.None;
}

/**
 * The first sign settles the dialect, and a later one that disagrees is an error. So a trace is
 * read ahead only when a doubtful line comes before any sign, and only as far as the first sign.
 */
export class DialectJudge {
  sign: Sign;
  readonly #isImposed: boolean;
  #signPlace: Place | undefined;

  constructor(
    private readonly text: TraceText,
    imposed: Dialect | undefined,
    private readonly onFault: OnFault = stopAtFault,
  ) {
    this.sign = imposed === undefined ? Sign.None : imposed === "2018" ? Sign.Of2018 : Sign.Current;
    this.#isImposed = imposed !== undefined;
  }

  is2018(): boolean {
    if (this.sign === Sign.None) this.#readAhead();
    return this.sign === Sign.Of2018;
  }

  /** Takes note of a line whose sign is not the dialect's so far. */
  hear(sign: Sign, tokens: Tokenizer): void {
    if (this.#isImposed) return;
    if (this.sign === Sign.None) {
      this.sign = sign;
      this.#signPlace = tokens.place;
      return;
    }
    const [here, there] = sign === Sign.Of2018 ? ["2018", "current"] : ["current", "2018"];
    throw tokens.fault(
      `"${NAMES[tokens.name]}" with ${tokens.argumentCount} arguments is the ${here} spelling, ` +
        `but ${formatPlace(this.#signPlace!)} is in the ${there} one. Mend one of the two lines, ` +
        "or choose with --dialect: current sends read PEER TAG COUNT [TYPE], " +
        "those of 2018 PEER COUNT [TYPE]",
    );
  }

  #readAhead(): void {
    const { text } = this;
    const read = text.startReading();
    const tokens = new Tokenizer(text);
    let everyCountIsACode = true;
    let largeTagPlace: Place | undefined;
    for (let rank = 0; rank < text.rankCount; rank++) {
      const sizeBytes = Math.min(text.sizeBytesOf(rank) + 1, 65536);
      const window = windowOn((into) => read(rank, into), text.pathOf(rank), sizeBytes);
      while (tokens.readPastFaults(window, 0, rank, this.onFault)) {
        const sign = signOf(tokens.name, tokens.argumentCount);
        if (sign !== Sign.None) return this.hear(sign, tokens);
        if (KIND_OF_NAME[tokens.name] !== ActionKind.Send || tokens.argumentCount !== 3) continue;
        if (tokens.values[2]! > LAST_DATATYPE_OF_2018) everyCountIsACode = false;
        if (tokens.values[1]! > LAST_DATATYPE_OF_2018) largeTagPlace ??= tokens.place;
      }
    }
    this.sign = Sign.Current;
    if (everyCountIsACode && largeTagPlace) {
      this.onFault(
        new InputError(
          "No line shows the dialect, and this send may be a large one of 2018 (PEER COUNT TYPE) " +
            "or a tiny one of today (PEER TAG COUNT): give --dialect 2018 or --dialect current",
          largeTagPlace,
        ),
      );
    }
  }
}
