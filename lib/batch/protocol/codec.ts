/** How one version of the protocol spells requests and replies. */

import { decodeReply, encodeReply } from "../batsim4/codec/replies.ts";
import { RequestEncoder } from "../batsim4/codec/requests.ts";
import type { Reply, Request, Rules } from "../messages.ts";

/** The formats of recorded decisions. The header of the second also holds the scheduler's hello. */
export const BATSIM_4_DECISIONS = "prony-decisions", BATSIM_5_DECISIONS = "prony-batsim5-decisions";
export const DECISIONS_VERSION = 1;

/** Encodes the requests of one simulation, in order. */
export interface Encoder {
  encode(request: Request): string;
}

export interface Codec {
  /** A portable encoder gives the same bytes wherever the run is made, as a recording needs. */
  newEncoder(isPortable: boolean): Encoder;
  /** Checks the form alone, and throws `ProtocolError`. The simulation judges the decisions. */
  decodeReply(json: unknown): Reply;
  encodeReply(reply: Reply): string;
  /** What follows each request on a socket. */
  readonly terminator: string;
  /** The first line of recorded decisions. */
  readonly header: object;
  /** The rules that the scheduler has chosen, in place of the command line's. */
  readonly rules?: Partial<Rules>;
}

export const BATSIM_4: Codec = {
  newEncoder: (isPortable) =>
    new RequestEncoder(isPortable ? (path) => path.slice(path.lastIndexOf("/") + 1) : undefined),
  decodeReply,
  encodeReply,
  terminator: "",
  header: { format: BATSIM_4_DECISIONS, version: DECISIONS_VERSION },
};
