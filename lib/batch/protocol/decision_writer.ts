/** Saves the exchange with any scheduler: a line that names the format, then a line per request. */

import { createOutput, type OutputFile } from "../../base/io/mod.ts";
import type { Decider, Reply, Request } from "../messages.ts";
import { encodeReply } from "../batsim4/codec/replies.ts";
import { RequestEncoder } from "../batsim4/codec/requests.ts";

export const DECISIONS_KIND = "recorded decisions";
export const DECISIONS_HEADER = { format: "prony-decisions", version: 1 } as const;

/** Names workloads without their folders, so that the bytes do not depend on where a run was made. */
export function recordedRequestEncoder(): RequestEncoder {
  return new RequestEncoder((path) => path.slice(path.lastIndexOf("/") + 1));
}

export class DecisionWriter implements Decider {
  readonly #encoder = recordedRequestEncoder();
  #file: OutputFile | undefined;

  /** An older file stays as it is until the scheduler's first reply. */
  constructor(private readonly scheduler: Decider, private readonly path: string) {}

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
      this.#file.text(JSON.stringify(DECISIONS_HEADER));
      this.#file.endRecord();
    }
    this.#file.text(`{"request":${requestText},"reply":${encodeReply(reply)}}`);
    this.#file.endRecord();
    // The decisions that led to a crash are those most worth having.
    this.#file.flush();
    return reply;
  }
}
