/** Stands in for a scheduler by giving its recorded replies, for as long as the requests agree. */

import { isObject } from "../../base/formats/mod.ts";
import { formatPlace, InputError, type Place, VerdictError } from "../../base/mod.ts";
import { readInputBytes, unlessItFails } from "../../base/io/mod.ts";
import type { Decider, Reply, Request } from "../messages.ts";
import type { JsonObject } from "../workload/model.ts";
import { parseJson, shown } from "../batsim4/codec/fields.ts";
import { excerpt, ProtocolError } from "./protocol_error.ts";
import { DECISIONS_HEADER, DECISIONS_KIND, recordedRequestEncoder } from "./decision_writer.ts";
import { decodeReply } from "../batsim4/codec/replies.ts";
import { real } from "../batsim4/codec/requests.ts";

const NEWLINE = 10;
/** They are for the scheduler's eyes, and change nothing in the simulation. */
const UNCOMPARED = /^request\.events\[0\]\.data\.(workloads\..*|config\.sched-config)$/s;

export class Playback implements Decider {
  readonly #bytes: Uint8Array;
  readonly #decoder = new TextDecoder();
  readonly #encoder = recordedRequestEncoder();
  #offset = 0;
  #line = 0;

  constructor(private readonly path: string) {
    this.#bytes = readInputBytes(path, DECISIONS_KIND);
    this.#checkHeader(this.#nextLine() ?? "");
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
      if (difference === undefined) return decodeReply(exchange.reply);
      throw new VerdictError(
        `${formatPlace(this.#place())}: The run differs from the recording at date ` +
          `${request.now}, in ${excerpt(difference.path)}\n` +
          `  recorded: ${shown(difference.recorded)}\n  this run: ${shown(difference.actual)}\n` +
          `  request: ${excerpt(requestText)}\n` +
          "Give the inputs and flags of the recorded run, or record again",
      );
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      throw new InputError(
        `Cannot play this exchange: ${error.message}. Mend the line, or record again`,
        this.#place(),
      );
    }
  }

  #checkHeader(line: string): void {
    const { format, version } = DECISIONS_HEADER;
    const header: unknown = unlessItFails(() => JSON.parse(line));
    if (!isObject(header) || header.format !== format) {
      throw new InputError(
        "Cannot use this file as a scheduler: give one that --record-decisions wrote, or a " +
          "plug-in whose name ends in .ts. To start a program, use --scheduler-cmd",
        this.#place(),
      );
    }
    if (header.version === version) return;
    throw new InputError(
      `Cannot play format version ${shown(header.version)}: this prony reads version ${version}, ` +
        "use a newer one",
      this.#place(),
    );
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
