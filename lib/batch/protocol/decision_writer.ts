/** Saves the exchange with any scheduler: a line that names the format, then a line per request. */

import { createOutput, type OutputFile } from "../../base/io/mod.ts";
import type { Decider, Reply, Request } from "../messages.ts";
import type { Codec, Encoder } from "./codec.ts";

export const DECISIONS_KIND = "recorded decisions";

export class DecisionWriter implements Decider {
  readonly #encoder: Encoder;
  #file: OutputFile | undefined;

  /** An older file stays as it is until the scheduler's first reply. */
  constructor(
    private readonly scheduler: Decider,
    private readonly path: string,
    private readonly codec: Codec,
  ) {
    this.#encoder = codec.newEncoder(true);
  }

  decide(request: Request): Reply | Promise<Reply> {
    const requestText = this.#encoder.encode(request);
    const reply = this.scheduler.decide(request);
    return reply instanceof Promise
      ? reply.then((reply) => this.#write(requestText, reply))
      : this.#write(requestText, reply);
  }

  close(): void {
    this.#file?.close();
  }

  #write(requestText: string, reply: Reply): Reply {
    if (this.#file === undefined) {
      this.#file = createOutput(this.path, DECISIONS_KIND);
      this.#file.text(JSON.stringify(this.codec.header));
      this.#file.endRecord();
    }
    this.#file.text(`{"request":${requestText},"reply":${this.codec.encodeReply(reply)}}`);
    this.#file.endRecord();
    // The decisions that led to a crash are those most worth having.
    this.#file.flush();
    return reply;
  }
}
