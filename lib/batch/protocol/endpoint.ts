import { InputError } from "../../base/mod.ts";

/** Where a scheduler listens. `text` is the address as ZeroMQ spells it. */
export type Endpoint =
  & { readonly text: string }
  & ({ readonly hostname: string; readonly port: number } | { readonly path: string });

/** Of a Unix socket, on the strictest system. */
export const PATH_LIMIT_BYTES = Deno.build.os === "linux" ? 107 : 103;

export function parseEndpoint(text: string): Endpoint {
  const fault = (cause: string) =>
    new InputError(`Cannot connect to "${text}": ${cause}`, { file: "--socket-endpoint" });
  const path = /^ipc:\/\/(.+)$/s.exec(text)?.[1];
  if (path !== undefined) {
    if (new TextEncoder().encode(path).length > PATH_LIMIT_BYTES) {
      throw fault(`give a path of at most ${PATH_LIMIT_BYTES} bytes`);
    }
    // An at sign names a socket of Linux that has no file.
    return { text, path: path.replace(/^@/, "\0") };
  }
  const match = /^tcp:\/\/(?:\[([\da-f:.]+)\]|([\w.*-]+)):(\d+)$/i.exec(text);
  if (match === null) throw fault("write tcp://HOST:PORT or ipc://PATH");
  const hostname = match[1] ?? match[2]!, port = Number(match[3]);
  if (hostname.includes("*")) throw fault("a star is for the scheduler's side, name its host here");
  if (port < 1 || port > 65535) throw fault("give a port from 1 to 65535");
  // ZeroMQ listens on IPv4 alone unless told otherwise, and the resolver may prefer IPv6.
  return { text, hostname: hostname === "localhost" ? "127.0.0.1" : hostname, port };
}
