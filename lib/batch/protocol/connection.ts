/** One connection of a ZeroMQ REQ socket. */

import { ProtocolError } from "./protocol_error.ts";
import {
  checkReady,
  frameRequest,
  greeting,
  GREETING_BYTES,
  hasGreeting,
  parseCommand,
  parseFrame,
  pongCommand,
  readyCommand,
  REQUEST_PREFIX_BYTES,
  type ZmtpFrame,
} from "./zmtp.ts";

const BUFFER_BYTES = 1 << 16;
const MOST_BYTES_PER_CHARACTER = 3;

export type Stream = Pick<Deno.Conn, "read" | "write" | "close">;

/** The stream has ended or broken. */
export class Disconnected extends Error {
  override readonly name = "Disconnected";
}

/** Its methods throw `ProtocolError` or `Disconnected`. */
export class Connection {
  readonly #encoder = new TextEncoder();
  readonly #decoder = new TextDecoder();
  #output = new Uint8Array(BUFFER_BYTES);
  #input = new Uint8Array(BUFFER_BYTES);
  /** The part of `#input` that has been read and not yet parsed. */
  #start = 0;
  #end = 0;
  #interrupt: ((error: Disconnected) => void) | undefined;

  constructor(private readonly stream: Stream) {}

  /** Returns false if the peer hangs up without a word, as a tunnel with no far end does. */
  async shakeHands(): Promise<boolean> {
    try {
      await this.#write(greeting());
      while (!hasGreeting(this.#unparsed())) await this.#read(GREETING_BYTES);
      this.#start += GREETING_BYTES;
      await this.#write(readyCommand());
      checkReady(await this.#nextFrame());
      return true;
    } catch (error) {
      if (!(error instanceof Disconnected)) throw error;
      if (this.#end === 0) return false;
      throw new ProtocolError(
        "it hung up during the handshake. Its socket must be REP or ROUTER, with no security",
      );
    }
  }

  /** Sends a request and gives the reply. Heartbeats are answered meanwhile. */
  exchange(request: string): Promise<string> {
    return new Promise((resolve, reject) => {
      this.#interrupt = reject;
      this.#converse(request).then(resolve, reject);
    });
  }

  /** Fails the exchange under way, even one that is stuck in a write. */
  close(): void {
    this.#interrupt?.(new Disconnected());
    this.stream.close();
  }

  async #converse(request: string): Promise<string> {
    const roomBytes = REQUEST_PREFIX_BYTES + MOST_BYTES_PER_CHARACTER * request.length;
    if (roomBytes > this.#output.length) this.#output = new Uint8Array(roomBytes);
    const body = this.#output.subarray(REQUEST_PREFIX_BYTES);
    await this.#write(frameRequest(this.#output, this.#encoder.encodeInto(request, body).written));
    for (let isDelimited = false;;) {
      const frame = await this.#nextFrame();
      if (frame.isCommand) {
        const command = parseCommand(frame.body);
        // A peer that has replied and left must not fail the run over a late heartbeat.
        if (command.name === "PING") await this.#write(pongCommand(command)).catch(() => {});
      } else if (isDelimited) {
        if (!frame.hasMore) return this.#decoder.decode(frame.body);
        throw new ProtocolError("its reply has several frames, and must have one");
      } else if (frame.hasMore && frame.body.length === 0) {
        isDelimited = true;
      } else {
        throw new ProtocolError(
          "its reply lacks the empty frame that a ROUTER socket must put first",
        );
      }
    }
  }

  #unparsed(): Uint8Array {
    return this.#input.subarray(this.#start, this.#end);
  }

  /** Its body is valid until the next call. */
  async #nextFrame(): Promise<ZmtpFrame> {
    let frame;
    while (typeof (frame = parseFrame(this.#unparsed())) === "number") await this.#read(frame);
    this.#start += frame.sizeBytes;
    return frame;
  }

  /** Reads once, having made room for `wantedBytes` unparsed bytes. */
  async #read(wantedBytes: number): Promise<void> {
    if (this.#start > 0 || wantedBytes > this.#input.length) {
      const unparsed = this.#unparsed();
      if (wantedBytes > this.#input.length) this.#input = new Uint8Array(wantedBytes);
      this.#input.set(unparsed);
      this.#start = 0;
      this.#end = unparsed.length;
    }
    const count = await this.stream.read(this.#input.subarray(this.#end)).catch(() => null);
    if (count === null) throw new Disconnected();
    this.#end += count;
  }

  async #write(bytes: Uint8Array): Promise<void> {
    try {
      for (let sent = 0; sent < bytes.length;) {
        sent += await this.stream.write(bytes.subarray(sent));
      }
    } catch (cause) {
      throw new Disconnected(undefined, { cause });
    }
  }
}
