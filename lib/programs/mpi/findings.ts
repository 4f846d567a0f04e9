/** Finds misuse in a program, which unlike a trace names its very requests and reductions. */

import {
  collectiveMismatch,
  describeMessage,
  differenceInCalls,
  type Misuse,
  requestLeak,
  requestReuse,
  unreceivedMessage,
} from "../../mpi/mod.ts";
import type { Finding, Moment } from "../../sanitizer/mod.ts";
import { placeOf } from "../runtime/faults.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Operation } from "./operation.ts";

/** `call` names a request that is complete, or names one twice. */
export function reuse(operation: Operation, call: string, moment: Moment): Finding {
  const { taking } = operation;
  return requestReuse(call !== "test" && taking?.call !== "test", {
    detail: taking
      ? `The request was completed by ${taking.call}, and is gone`
      : `The list of ${call} has the request twice`,
    operation: { ...moment, what: `calls ${call} on its request to ${operation.describe()}` },
    earlier: taking && [{ ...taking.moment, what: `previously completed it in ${taking.call}` }],
    created: operation.creation(),
  });
}

export function labelMismatch(label: string, now: Moment, first: string, then: Moment): Finding {
  const difference = differenceInCalls("kind", { ...now, name: label }, { ...then, name: first });
  const operation = { ...now, what: `calls ${label}` };
  const earlier = { ...then, what: `previously called ${first}` };
  return collectiveMismatch(`The calls differ ${difference}`, operation, earlier);
}

/** Findings under `--sanitize`, and else warnings. Each kind shows its oldest case. */
export function reportLeftovers(runtime: Runtime, unsettled: readonly Operation[]): void {
  const { sanitizer } = runtime;
  const leaked = unsettled.filter(({ taking }) => taking === undefined);
  const unreceived = unsettled.filter(({ isUnreceived }) => isUnreceived);
  const findings = [
    ...oldestOf(leaked, (first) => requestLeak(first.rank, first.describe())),
    ...oldestOf(
      unreceived,
      ({ sizeBytes, rank, peer, tag }) =>
        unreceivedMessage(describeMessage(sizeBytes, rank, peer, tag)),
    ),
  ];
  if (sanitizer.isThorough) return runtime.report(...findings);
  for (const { name, detail, operation } of findings) {
    const place = placeOf(operation.frames);
    sanitizer.warn(name, place ? detail : `${detail}; --sanitize finds the line`, place);
  }
}

function oldestOf(operations: Operation[], word: (first: Operation) => Misuse): Finding[] {
  const [first] = operations;
  if (first === undefined) return [];
  const more = operations.length > 1 ? ` (the first of ${operations.length})` : "";
  const { name, detail } = word(first);
  const operation = { ...first.posting!, what: `starts to ${first.describe()}` };
  return [{ name, detail: detail + more, operation }];
}
