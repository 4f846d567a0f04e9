/** What an MPI application tells the flight recorder. */

import { ACTION_NAMES } from "../action.ts";

const TO_PEER = " of {2} bytes to rank {1}";
const DETAILS: Partial<Record<string, string>> = {
  compute: " of {2} flops",
  sleep: " of {2} s",
  send: TO_PEER,
  Ssend: TO_PEER,
  isend: TO_PEER,
  sendRecv: TO_PEER,
  recv: " from rank {1}",
  irecv: " from rank {1}",
};

/** In the order of the core's `Recorded`. */
export const TEMPLATES: readonly string[] = [
  "rank {0} enters a receive that names no rank (line {3})",
  "rank {0} enters a send to no rank (line {3})",
  "a message of {2} bytes from rank {0} reaches rank {1}",
  "rank {0} finishes",
  ...ACTION_NAMES.map((name) => `rank {0} enters ${name}${DETAILS[name] ?? ""} (line {3})`),
];
