/** One connection of a ZeroMQ REQ socket. */

import type { DirectSocket } from "./direct_socket.ts";
import { ProtocolError } from "./protocol_error.ts";
import {
  checkReady,
  type Command,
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
type DirectStream = Pick<DirectSocket, "read" | "write" | "release">;

/** The stream has ended or broken. */
export class Disconnected extends Error {
  override readonly name = "Disconnected";
}

/** Where the reading of a reply stands: its text, a heartbeat to answer, or the bytes it needs. */
type Reading = string | Command | number;

/** Its methods throw `ProtocolError` or `Disconnected`. */
export class Connection {
  readonly #encoder = new TextEncoder();
  readonly #decoder = new TextDecoder();
  #output = new Uint8Array(BUFFER_BYTES);
  #input = new Uint8Array(BUFFER_BYTES);
  /** The part of `#input` that has been read and not yet parsed. */
  #start = 0;
  #end = 0;
  /** Whether the empty frame that starts the reply has come. */
  #isDelimited = false;
  #interrupt: ((error: Disconnected) => void) | undefined;

  /** `direct` is the same socket as `stream`. */
  constructor(private readonly stream: Stream, private direct?: DirectStream) {}

  /** Returns false if the peer hangs up without a word, as a tunnel with no far end does. */
  async shakeHands(): Promise<boolean> {
    try {
      await this.#write(greeting());
      while (!hasGreeting(this.#unparsed())) await this.#read(GREETING_BYTES);
      this.#start += GREETING_BYTES;
      await this.#write(readyCommand());
      let frame;
      while (typeof (frame = this.#takeFrame()) === "number") await this.#read(frame);
      checkReady(frame);
      return true;
    } catch (error) {
      if (!(error instanceof Disconnected)) throw error;
      if (this.#end === 0) return false;
      throw new ProtocolError(
        "it hung up during the handshake. Its socket must be REP or ROUTER, with no security",
      );
    }
  }

  /**
   * Sends a request and gives the reply, at once if it is quick. Heartbeats are answered meanwhile.
   * A failure is always a rejected promise.
   */
  exchange(request: string | Uint8Array): string | Promise<string> {
    const bytes = this.#frame(request), { direct } = this;
    this.#isDelimited = false;
    const sentCount = direct?.write(bytes) ?? 0;
    if (direct === undefined || sentCount < bytes.length) {
      const unsent = bytes.subarray(sentCount);
      return this.#unlessClosed(this.#write(unsent).then(() => this.#awaitReply()));
    }
    const room = this.#makeRoom(this.#end - this.#start + 1);
    this.#end += direct.read(room);
    try {
      const reading = this.#takeReply();
      return typeof reading === "string" ? reading : this.#unlessClosed(this.#awaitReply(reading));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Fails the exchange under way, even one that is stuck in a write. */
  close(): void {
    this.#interrupt?.(new Disconnected());
    // The descriptor may soon be that of another file.
    this.direct?.release();
    this.direct = undefined;
    this.stream.close();
  }

  #unlessClosed(reply: Promise<string>): Promise<string> {
    return new Promise((resolve, reject) => {
      this.#interrupt = reject;
      reply.then(resolve, reject);
    });
  }

  #frame(request: string | Uint8Array): Uint8Array<ArrayBuffer> {
    const roomBytes = REQUEST_PREFIX_BYTES + MOST_BYTES_PER_CHARACTER * request.length;
    if (roomBytes > this.#output.length) this.#output = new Uint8Array(roomBytes);
    const body = this.#output.subarray(REQUEST_PREFIX_BYTES);
    if (typeof request !== "string") {
      body.set(request);
      return frameRequest(this.#output, request.length);
    }
    return frameRequest(this.#output, this.#encoder.encodeInto(request, body).written);
  }

  async #awaitReply(reading = this.#takeReply()): Promise<string> {
    for (; typeof reading !== "string"; reading = this.#takeReply()) {
      if (typeof reading === "number") await this.#read(reading);
      // A peer that has replied and left must not fail the run over a late heartbeat.
      else await this.#write(pongCommand(reading)).catch(() => {});
    }
    return reading;
  }

  #takeReply(): Reading {
    for (;;) {
      const frame = this.#takeFrame();
      if (typeof frame === "number") return frame;
      if (frame.isCommand) {
        const command = parseCommand(frame.body);
        if (command.name === "PING") return command;
      } else if (this.#isDelimited) {
        if (!frame.hasMore) return this.#decoder.decode(frame.body);
        throw new ProtocolError("its reply has several frames, and must have one");
      } else if (frame.hasMore && frame.body.length === 0) {
        this.#isDelimited = true;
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

  /** The next frame, whose body is valid until the next read, or else how many bytes it needs. */
  #takeFrame(): ZmtpFrame | number {
    const frame = parseFrame(this.#unparsed());
    if (typeof frame !== "number") this.#start += frame.sizeBytes;
    return frame;
  }

  /** Gives the free end of `#input`, which has room for `wantedBytes` unparsed bytes in all. */
  #makeRoom(wantedBytes: number): Uint8Array<ArrayBuffer> {
    if (this.#start > 0 || wantedBytes > this.#input.length) {
      const unparsed = this.#unparsed();
      if (wantedBytes > this.#input.length) this.#input = new Uint8Array(wantedBytes);
      this.#input.set(unparsed);
      this.#start = 0;
      this.#end = unparsed.length;
    }
    return this.#input.subarray(this.#end);
  }

  async #read(wantedBytes: number): Promise<void> {
    const count = await this.stream.read(this.#makeRoom(wantedBytes)).catch(() => null);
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
