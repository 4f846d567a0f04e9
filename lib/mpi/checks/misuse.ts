/** Builds the findings of MPI misuse that both traces and programs can have. */

import type { Finding, Site } from "../../sanitizer/mod.ts";

/** A finding before it is given a site: enough for a warning. */
export type Misuse = Pick<Finding, "name" | "detail">;

/** Such as `message of 8 bytes from rank 0 to rank 1 with tag 7`. A collective's has no tag. */
export function describeMessage(sizeBytes: number, from: number, to: number, tag?: number): string {
  const channel = tag === undefined ? "in a collective" : `with tag ${tag}`;
  return `message of ${sizeBytes} bytes from rank ${from} to rank ${to} ${channel}`;
}

/** A request that nothing completes. `transfer` comes from `describeTransfer`. */
export function requestLeak(rank: number, transfer: string): Misuse {
  const detail = `The request of rank ${rank} to ${transfer} is never waited for`;
  return { name: "request-leak", detail };
}

/** A send that nothing matches. `message` comes from `describeMessage`. */
export function unreceivedMessage(message: string): Misuse {
  return { name: "unreceived-message", detail: `The ${message} is never received` };
}

/** A wait or a test that names a request which is already complete. */
export function requestReuse(isSecondWait: boolean, finding: Omit<Finding, "name">): Finding {
  return { name: isSecondWait ? "double-wait" : "use-after-completion", ...finding };
}

/** Two ranks that disagree on a collective. */
export function collectiveMismatch(detail: string, operation: Site, earlier: Site): Finding {
  return { name: "collective-mismatch", detail, operation, earlier: [earlier] };
}

type Caller = Readonly<{ who: string; name: string }>;

/** Such as `in kind: rank 1 calls bcast, but rank 0 calls barrier`. */
export function differenceInCalls(aspect: "kind" | "root", call: Caller, earlier: Caller): string {
  return `in ${aspect}: ${call.who} calls ${call.name}, but ${earlier.who} calls ${earlier.name}`;
}
