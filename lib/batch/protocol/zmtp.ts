/** ZMTP 3.0, ZeroMQ's wire format, as functions of bytes alone. */

import { excerpt, ProtocolError } from "./protocol_error.ts";

export const GREETING_BYTES = 64;
/** The largest frame that is read. Twice as much would not fit in a string. */
const FRAME_LIMIT_BYTES = 256 * 2 ** 20;

const MORE = 1, LONG = 2, COMMAND = 4;
const SHORT_LIMIT_BYTES = 255, SHORT_HEADER_BYTES = 2, LONG_HEADER_BYTES = 9;
const SIGNATURE_END = 9, MAJOR_VERSION = 10, MECHANISM = 12, MECHANISM_END = 32;
const PING_CONTEXT_START = 2, PING_CONTEXT_END = 18;
const ENCODER = new TextEncoder(), DECODER = new TextDecoder();

export interface ZmtpFrame {
  readonly isCommand: boolean;
  readonly hasMore: boolean;
  /** A view of the parsed bytes. */
  readonly body: Uint8Array;
  /** With its header. */
  readonly sizeBytes: number;
}

export interface Command {
  readonly name: string;
  readonly data: Uint8Array;
}

export function greeting(): Uint8Array {
  const bytes = new Uint8Array(GREETING_BYTES);
  bytes[0] = 0xff;
  bytes[SIGNATURE_END] = 0x7f;
  bytes[MAJOR_VERSION] = 3;
  bytes.set(ENCODER.encode("NULL"), MECHANISM);
  return bytes;
}

/** Whether a whole greeting has come. Throws as soon as the bytes cannot become a usable one. */
export function hasGreeting(bytes: Uint8Array): boolean {
  if ((bytes[0] ?? 0xff) !== 0xff || ((bytes[SIGNATURE_END] ?? 1) & 1) === 0) {
    throw new ProtocolError(
      `it does not speak ZeroMQ, and sent: ${excerpt(DECODER.decode(bytes))}`,
    );
  }
  if ((bytes[MAJOR_VERSION] ?? 3) < 3) throw new ProtocolError("it needs ZeroMQ 4.0 or later");
  if (bytes.length < GREETING_BYTES) return false;
  const mechanism = DECODER.decode(bytes.subarray(MECHANISM, MECHANISM_END)).replace(/\0+$/, "");
  if (mechanism === "NULL") return true;
  throw new ProtocolError(`it asks for ${excerpt(mechanism)} security, and only NULL is spoken`);
}

/** The frame at the start of `bytes`, or else how many bytes there must at least be for it. */
export function parseFrame(bytes: Uint8Array): ZmtpFrame | number {
  const flags = bytes[0] ?? 0;
  if (flags >= (COMMAND | LONG | MORE) || flags === (COMMAND | MORE)) {
    throw new ProtocolError(`it sent what is no ZeroMQ frame: ${excerpt(DECODER.decode(bytes))}`);
  }
  const headerBytes = flags & LONG ? LONG_HEADER_BYTES : SHORT_HEADER_BYTES;
  if (bytes.length < headerBytes) return headerBytes;
  const bodyBytes = bigEndian(bytes, 1, headerBytes);
  if (bodyBytes > FRAME_LIMIT_BYTES) {
    throw new ProtocolError(
      `it announced a message of ${bodyBytes} bytes, and the limit is ${FRAME_LIMIT_BYTES}`,
    );
  }
  const sizeBytes = headerBytes + bodyBytes;
  if (bytes.length < sizeBytes) return sizeBytes;
  const body = bytes.subarray(headerBytes, sizeBytes);
  return { isCommand: (flags & COMMAND) !== 0, hasMore: (flags & MORE) !== 0, body, sizeBytes };
}

export function parseCommand(body: Uint8Array): Command {
  const name = counted(body, 0, 1);
  return { name: DECODER.decode(name), data: body.subarray(1 + name.length) };
}

/** Throws unless the first frame after the greeting shows a socket that can answer requests. */
export function checkReady(frame: ZmtpFrame): void {
  const command = frame.isCommand ? parseCommand(frame.body) : undefined;
  if (command?.name !== "READY") {
    throw new ProtocolError(
      `it refused the handshake with: ${excerpt(DECODER.decode(frame.body))}`,
    );
  }
  let type = "unnamed";
  for (let offset = 0; offset < command.data.length;) {
    const name = counted(command.data, offset, 1);
    const value = counted(command.data, offset + 1 + name.length, 4);
    if (DECODER.decode(name).toLowerCase() === "socket-type") type = DECODER.decode(value);
    offset += 1 + name.length + 4 + value.length;
  }
  if (type === "REP" || type === "ROUTER") return;
  throw new ProtocolError(`its socket is ${excerpt(type)}, and must be REP or ROUTER`);
}

export function readyCommand(): Uint8Array {
  return command("READY", ENCODER.encode("\x0bSocket-Type\0\0\0\x03REQ"));
}

/** The answer to a heartbeat. */
export function pongCommand(ping: Command): Uint8Array {
  return command("PONG", ping.data.subarray(PING_CONTEXT_START, PING_CONTEXT_END));
}

/** What goes before the text of a request: an empty frame, then the longest header. */
export const REQUEST_PREFIX_BYTES = SHORT_HEADER_BYTES + LONG_HEADER_BYTES;

/** Frames the `bodyBytes` that follow `REQUEST_PREFIX_BYTES` of free room in `buffer`. */
export function frameRequest(
  buffer: Uint8Array<ArrayBuffer>,
  bodyBytes: number,
): Uint8Array<ArrayBuffer> {
  const isLong = bodyBytes > SHORT_LIMIT_BYTES;
  const start = isLong ? 0 : LONG_HEADER_BYTES - SHORT_HEADER_BYTES;
  buffer[start] = MORE;
  buffer[start + 1] = 0;
  buffer[start + 2] = isLong ? LONG : 0;
  for (let index = REQUEST_PREFIX_BYTES - 1, rest = bodyBytes; index > start + 2; index--) {
    buffer[index] = rest & 0xff;
    rest >>>= 8;
  }
  return buffer.subarray(start, REQUEST_PREFIX_BYTES + bodyBytes);
}

function command(name: string, data: Uint8Array): Uint8Array {
  const bodyBytes = 1 + name.length + data.length;
  return Uint8Array.of(COMMAND, bodyBytes, name.length, ...ENCODER.encode(name), ...data);
}

/** The bytes that follow their own count, which is `countBytes` wide and lies at `offset`. */
function counted(bytes: Uint8Array, offset: number, countBytes: number): Uint8Array {
  const start = offset + countBytes;
  const end = start > bytes.length ? Infinity : start + bigEndian(bytes, offset, start);
  if (end > bytes.length) throw new ProtocolError("it sent a ZeroMQ command that is cut short");
  return bytes.subarray(start, end);
}

function bigEndian(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let index = start; index < end; index++) value = value * 256 + bytes[index]!;
  return value;
}
