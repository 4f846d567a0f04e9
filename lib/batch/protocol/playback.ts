/** Stands in for a scheduler by giving its recorded replies, for as long as the requests agree. */

import { isObject } from "../../base/formats/mod.ts";
import { formatPlace, InputError, type Place, VerdictError } from "../../base/mod.ts";
import { readInputBytes, statusOf, unlessItFails } from "../../base/io/mod.ts";
import type { Decider, Reply, Request } from "../messages.ts";
import type { JsonObject } from "../workload/model.ts";
import { parseJson, shown } from "./fields.ts";
import { excerpt, ProtocolError } from "./protocol_error.ts";
import {
  BATSIM_4,
  BATSIM_4_DECISIONS,
  BATSIM_5_DECISIONS,
  type Codec,
  DECISIONS_VERSION,
  type Encoder,
} from "./codec.ts";
import { DECISIONS_KIND } from "./decision_writer.ts";
import { real } from "../batsim4/codec/requests.ts";

const NEWLINE = 10;
/** They are for the scheduler's eyes, and change nothing in the simulation. */
const UNCOMPARED =
  /^request\.events\[0\]\.(data\.(workloads\..*|config\.sched-config)|event\.workloads.*filename)$/s;
const HEADER_START_BYTES = 64;

/** Whether a file holds the decisions of a Batsim 5 scheduler. A pipe is left unread. */
export function recordsBatsim5(path: string): boolean {
  if (!statusOf(path)?.isFile) return false;
  const start = new Uint8Array(HEADER_START_BYTES);
  unlessItFails(() => {
    using file = Deno.openSync(path);
    file.readSync(start);
  });
  return new TextDecoder().decode(start).includes(`"${BATSIM_5_DECISIONS}"`);
}

export class Playback implements Decider {
  readonly codec: Codec;
  readonly #bytes: Uint8Array;
  readonly #decoder = new TextDecoder();
  readonly #encoder: Encoder;
  #offset = 0;
  #line = 0;

  /** `codecOfHello` is for a run of Batsim 5. */
  constructor(private readonly path: string, codecOfHello?: (hello: unknown) => Codec) {
    this.#bytes = readInputBytes(path, DECISIONS_KIND);
    this.codec = this.#readHeader(this.#nextLine() ?? "", codecOfHello);
    this.#encoder = this.codec.newEncoder(true);
  }

  decide(request: Request): Reply {
    const requestText = this.#encoder.encode(request);
    const line = this.#nextLine();
    if (line === undefined) {
      throw new VerdictError(
        `${formatPlace(this.#place())}: The recording ends here, but the run goes on at date ` +
          `${request.now}\n  request: ${excerpt(requestText)}`,
      );
    }
    try {
      const exchange = parseJson(line);
      if (!isObject(exchange) || !isObject(exchange.request)) {
        throw new ProtocolError("it has no request");
      }
      const difference = firstDifference(exchange.request, JSON.parse(requestText));
      if (difference === undefined) return this.codec.decodeReply(exchange.reply);
      throw new VerdictError(
        `${formatPlace(this.#place())}: The run differs from the recording at date ` +
          `${request.now}, in ${excerpt(difference.path)}\n` +
          `  recorded: ${shown(difference.recorded)}\n  this run: ${shown(difference.actual)}\n` +
          `  request: ${excerpt(requestText)}\n` +
          "Give the inputs and flags of the recorded run, or record again",
      );
    } catch (error) {
      throw this.#explained(error);
    }
  }

  #explained(error: unknown): unknown {
    if (!(error instanceof ProtocolError)) return error;
    return new InputError(
      `Cannot play this exchange: ${error.message}. Mend the line, or record again`,
      this.#place(),
    );
  }

  #readHeader(line: string, codecOfHello?: (hello: unknown) => Codec): Codec {
    const header: unknown = unlessItFails(() => JSON.parse(line));
    if (
      !isObject(header) ||
      (header.format !== BATSIM_4_DECISIONS && header.format !== BATSIM_5_DECISIONS)
    ) {
      throw new InputError(
        "Cannot use this file as a scheduler: give one that --record-decisions wrote, or a " +
          "plug-in whose name ends in .ts. To start a program, use --scheduler-cmd",
        this.#place(),
      );
    }
    if (header.version !== DECISIONS_VERSION) {
      throw new InputError(
        `Cannot play format version ${shown(header.version)}: this prony reads version ` +
          `${DECISIONS_VERSION}, use a newer one`,
        this.#place(),
      );
    }
    if (header.format === BATSIM_4_DECISIONS) return BATSIM_4;
    if (codecOfHello === undefined) {
      throw new InputError("These are decisions for Batsim 5: add --batsim 5", this.#place());
    }
    try {
      return codecOfHello(header.hello);
    } catch (error) {
      throw this.#explained(error);
    }
  }

  /** Skips blank lines. */
  #nextLine(): string | undefined {
    while (this.#offset < this.#bytes.length) {
      const found = this.#bytes.indexOf(NEWLINE, this.#offset);
      const end = found < 0 ? this.#bytes.length : found;
      const line = this.#decoder.decode(this.#bytes.subarray(this.#offset, end));
      this.#offset = end + 1;
      this.#line++;
      if (line.trim() !== "") return line;
    }
    return undefined;
  }

  #place(): Place {
    return { file: this.path, line: Math.max(1, this.#line) };
  }
}

interface Difference {
  readonly path: string;
  readonly recorded: unknown;
  readonly actual: unknown;
}

function firstDifference(
  recorded: unknown,
  actual: unknown,
  path = "request",
): Difference | undefined {
  const isList = Array.isArray(recorded) && Array.isArray(actual);
  if (!isList && !(isObject(recorded) && isObject(actual))) {
    const isExcused = typeof recorded === typeof actual && UNCOMPARED.test(path);
    // A recording of version 1 may hold the user's own numbers with six decimals.
    const isRounded = Number.isFinite(actual) && recorded === Number(real(actual as number));
    return recorded === actual || isExcused || isRounded ? undefined : { path, recorded, actual };
  }
  const left = recorded as JsonObject, right = actual as JsonObject;
  for (const key of new Set([...Object.keys(left), ...Object.keys(right)])) {
    const [one, other] = [left, right].map((it) => Object.hasOwn(it, key) ? it[key] : undefined);
    if (one === other) continue;
    const inner = isList ? `${path}[${key}]` : `${path}.${key}`;
    const difference = firstDifference(one, other, inner);
    if (difference !== undefined) return difference;
  }
  return undefined;
}
