/** The findings that only a program can have, since it alone names its requests and reductions. */

import type { Finding, Moment } from "../../sanitizer/report.ts";
import { placeOf } from "../runtime/faults.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Operation } from "./operation.ts";

/** `call` names a request that is complete, or names one twice. */
export function reuse(operation: Operation, call: string, moment: Moment): Finding {
  const { taking } = operation;
  const isSecondWait = call !== "test" && taking?.call !== "test";
  return {
    name: isSecondWait ? "double-wait" : "use-after-completion",
    detail: taking
      ? `The request was completed by ${taking.call}, and is gone`
      : `The list of ${call} has the request twice`,
    operation: { ...moment, what: `calls ${call} on its request to ${operation.describe()}` },
    earlier: taking && [{ ...taking.moment, what: `previously completed it in ${taking.call}` }],
    created: operation.creation(),
  };
}

export function labelMismatch(label: string, now: Moment, first: string, then: Moment): Finding {
  return {
    name: "collective-mismatch",
    detail: `The calls differ in kind: ${now.who} calls ${label}, but ${then.who} calls ${first}`,
    operation: { ...now, what: `calls ${label}` },
    earlier: [{ ...then, what: `previously called ${first}` }],
  };
}

/** Findings under `--sanitize`, and else warnings. Each kind shows its oldest case. */
export function reportLeftovers(runtime: Runtime, unsettled: readonly Operation[]): void {
  const { sanitizer } = runtime;
  const leaked = unsettled.filter(({ taking }) => taking === undefined);
  const unreceived = unsettled.filter(({ isUnreceived }) => isUnreceived);
  const findings = [
    ...leftover("request-leak", leaked, "request", "is never waited for"),
    ...leftover("unreceived-message", unreceived, "message", "is never received"),
  ];
  if (sanitizer.isThorough) return runtime.report(...findings);
  for (const { name, detail, operation } of findings) {
    const place = placeOf(operation.frames);
    sanitizer.warn(name, place ? detail : `${detail}; --sanitize finds the line`, place);
  }
}

function leftover(
  name: Finding["name"],
  operations: readonly Operation[],
  noun: string,
  fate: string,
): Finding[] {
  const [first] = operations;
  if (first === undefined) return [];
  const more = operations.length > 1 ? ` (the first of ${operations.length})` : "";
  const subject = noun === "request"
    ? `request of rank ${first.rank} to ${first.describe()}`
    : `message of ${first.sizeBytes} bytes from rank ${first.rank} to rank ${first.peer} ` +
      `with tag ${first.tag}`;
  const operation = { ...first.posting!, what: `starts to ${first.describe()}` };
  return [{ name, detail: `The ${subject} ${fate}${more}`, operation }];
}
