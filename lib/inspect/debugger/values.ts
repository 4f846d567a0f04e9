/** The run's values, as text. */

import { InputError } from "../../base/mod.ts";
import type { CallFrame, Connection, Evaluation, RemoteObject } from "./connection.ts";

const OBJECT_GROUP = "prony attach";
const LOCAL_SCOPES = ["block", "catch", "local", "closure"];

/** With no frame, the expression sees only the globals. */
export async function evaluate(
  connection: Connection,
  expression: string,
  frame: CallFrame | undefined,
): Promise<string> {
  const { result, exceptionDetails } = await connection.call<Evaluation>(
    frame ? "Debugger.evaluateOnCallFrame" : "Runtime.evaluate",
    {
      expression,
      callFrameId: frame?.callFrameId,
      objectGroup: OBJECT_GROUP,
      silent: true,
      disableBreaks: true,
    },
  );
  if (exceptionDetails) throw new InputError(firstLine(result));
  const text = await format(connection, result, 2);
  await connection.call("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP });
  return text;
}

/** Innermost first. */
export async function listLocals(connection: Connection, frame: CallFrame): Promise<string[]> {
  const lines = [];
  for (const { object } of frame.scopeChain.filter(({ type }) => LOCAL_SCOPES.includes(type))) {
    const { result } = await connection.call<{ result: { name: string; value?: RemoteObject }[] }>(
      "Runtime.getProperties",
      { objectId: object.objectId, ownProperties: true },
    );
    for (const { name, value } of result) {
      lines.push(`${name} = ${value ? await format(connection, value, 0) : "<unavailable>"}`);
    }
  }
  return lines;
}

export function firstLine({ description, value }: RemoteObject): string {
  return (description ?? String(value)).split("\n")[0]!;
}

async function format(connection: Connection, value: RemoteObject, depth: number): Promise<string> {
  if (value.type !== "object" || value.objectId === undefined) {
    return value.type === "string" ? JSON.stringify(value.value) : firstLine(value);
  }
  const { result } = await connection.call<Evaluation>("Runtime.callFunctionOn", {
    objectId: value.objectId,
    functionDeclaration:
      `function () { return Deno.inspect(this, { depth: ${depth}, iterableLimit: 20 }); }`,
    silent: true,
  });
  return String(result.value ?? value.description);
}
