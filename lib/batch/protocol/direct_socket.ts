/**
 * Reads and writes one of Deno's sockets through libc. Deno can only await a socket, and a turn of
 * its event loop costs more than a quick scheduler's reply.
 */

import { unlessItFails } from "../../base/io/mod.ts";

/** A reply that takes longer is awaited, so that signals and timers get their turn. */
const PATIENCE_MILLISECONDS = 2;
const DESCRIPTORS = "/proc/self/fd";
const POLLIN = 1, MSG_DONTWAIT = 0x40, MSG_NOSIGNAL = 0x4000;

const LIBC_SYMBOLS = {
  send: { parameters: ["i32", "buffer", "usize", "i32"], result: "i32" },
  recv: { parameters: ["i32", "buffer", "usize", "i32"], result: "i32" },
  poll: { parameters: ["buffer", "usize", "i32"], result: "i32" },
} as const;

/** The descriptors of this process's sockets, by a name that no later socket gets. */
export type OpenSockets = ReadonlyMap<string, number>;

/** Gives nothing on a system that does not list them. */
export function openSockets(): OpenSockets | undefined {
  return unlessItFails(() => {
    const sockets = new Map<string, number>();
    for (const { name } of Deno.readDirSync(DESCRIPTORS)) {
      const target = unlessItFails(() => Deno.readLinkSync(`${DESCRIPTORS}/${name}`));
      if (target?.startsWith("socket:")) sockets.set(target, Number(name));
    }
    return sockets;
  });
}

/** A call that fails moves no bytes, and leaves it to Deno's own next call to meet the fault. */
export class DirectSocket {
  readonly #libc = Deno.dlopen("libc.so.6", LIBC_SYMBOLS);
  /** A `struct pollfd`. */
  readonly #watched: Int32Array<ArrayBuffer>;

  /** Deno tells no descriptor, so a socket is known by being the only new one since `before`. */
  static openedSince(before: OpenSockets | undefined): DirectSocket | undefined {
    if (before === undefined) return undefined;
    const opened = [...openSockets() ?? []].filter(([name]) => !before.has(name));
    return opened.length === 1 ? unlessItFails(() => new DirectSocket(opened[0]![1])) : undefined;
  }

  private constructor(private readonly descriptor: number) {
    this.#watched = Int32Array.of(descriptor, POLLIN);
  }

  /** Gives the number of bytes that the socket took at once. */
  write(bytes: Uint8Array<ArrayBuffer>): number {
    const { send } = this.#libc.symbols, flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    return Math.max(0, send(this.descriptor, bytes, BigInt(bytes.length), flags));
  }

  /** Blocks for a moment at most, and gives the number of bytes that came. */
  read(room: Uint8Array<ArrayBuffer>): number {
    const { poll, recv } = this.#libc.symbols;
    if (poll(this.#watched, 1n, PATIENCE_MILLISECONDS) <= 0) return 0;
    return Math.max(0, recv(this.descriptor, room, BigInt(room.length), MSG_DONTWAIT));
  }

  /** The socket itself is Deno's to close. */
  release(): void {
    this.#libc.close();
  }
}
