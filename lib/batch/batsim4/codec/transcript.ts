/** Shows the exchange with any scheduler in the lines of Batsim's log, which scripts parse. */

import type { Decider, Reply, Request } from "../../messages.ts";
import type { Codec, Encoder } from "../../protocol/codec.ts";
import { real } from "./requests.ts";

export class Transcript implements Decider {
  readonly #encoder: Encoder;
  /** Stands where Batsim has the number of the actor that it starts for each request. */
  #requestCount = 0;

  constructor(
    private readonly scheduler: Decider,
    private readonly codec: Codec,
    private readonly masterName: string,
    private readonly write: (line: string) => void,
  ) {
    this.#encoder = codec.newEncoder(false);
  }

  decide(request: Request): Reply | Promise<Reply> {
    const actor = `${this.masterName}:Scheduler REQ-REP:(${++this.#requestCount})`;
    const head = `[${actor} ${real(request.now)}] [network/INFO]`;
    const show = (reply: Reply) => {
      this.write(`${head} Received '${reply.text ?? this.codec.encodeReply(reply)}'\n`);
      return reply;
    };
    this.write(`${head} Sending '${this.#encoder.encode(request)}'\n`);
    const reply = this.scheduler.decide(request);
    return reply instanceof Promise ? reply.then(show) : show(reply);
  }
}
