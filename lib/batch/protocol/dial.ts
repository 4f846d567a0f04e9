/** Reaches a scheduler that may not be listening yet. */

import { reasonOf, sleep } from "../../base/mod.ts";
import { Connection } from "./connection.ts";
import { DirectSocket, openSockets } from "./direct_socket.ts";
import type { Endpoint } from "./endpoint.ts";
import { ProtocolError } from "./protocol_error.ts";

const FIRST_PAUSE_MILLISECONDS = 2, LONGEST_PAUSE_MILLISECONDS = 100, PAUSE_GROWTH = 1.2;
const HANDSHAKE_SECONDS = 10;
const NOT_UP_YET = ["ConnectionRefused", "ConnectionReset", "NotFound", "TimedOut", "WouldBlock"];

/** Tries until something listens. What then proves to be no scheduler is `ProtocolError`. */
export async function dial(endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
  const otherSockets = openSockets();
  let deadline: AbortSignal | undefined;
  for (let pause = FIRST_PAUSE_MILLISECONDS;; pause *= PAUSE_GROWTH) {
    signal.throwIfAborted();
    const stream = await connect(endpoint, signal);
    if (stream !== undefined) {
      deadline ??= AbortSignal.timeout(HANDSHAKE_SECONDS * 1000);
      const connection = new Connection(stream, DirectSocket.openedSince(otherSockets));
      if (await shakeHands(connection, AbortSignal.any([signal, deadline]))) return connection;
      if (deadline.aborted) {
        throw new ProtocolError(
          `it takes connections, but has sent no ZeroMQ greeting in ${HANDSHAKE_SECONDS} s`,
        );
      }
    }
    await sleep(Math.min(pause, LONGEST_PAUSE_MILLISECONDS));
  }
}

/** Closes the connection unless it succeeds. */
async function shakeHands(connection: Connection, signal: AbortSignal): Promise<boolean> {
  let isReady = false;
  try {
    const abandoned = new Promise<false>((resolve) => {
      if (signal.aborted) resolve(false);
      signal.addEventListener("abort", () => resolve(false));
    });
    return isReady = await Promise.race([abandoned, connection.shakeHands()]);
  } finally {
    if (!isReady) connection.close();
  }
}

async function connect(endpoint: Endpoint, signal: AbortSignal): Promise<Deno.Conn | undefined> {
  try {
    if ("path" in endpoint) return await Deno.connect({ transport: "unix", path: endpoint.path });
    const stream = await Deno.connect({ hostname: endpoint.hostname, port: endpoint.port, signal });
    const { localAddr: local, remoteAddr: remote } = stream;
    // Tried often enough, a free local port is given to the caller, which then reaches itself.
    if (local.port === remote.port && local.hostname === remote.hostname) {
      return void stream.close();
    }
    stream.setNoDelay(true);
    stream.setKeepAlive(true);
    return stream;
  } catch (error) {
    if (error instanceof Error && NOT_UP_YET.includes(error.name)) return undefined;
    throw new ProtocolError(reasonOf(error));
  }
}
