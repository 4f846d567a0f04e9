/** Stands in for `@std/assert` where JSR cannot be reached. */

import nodeAssert from "node:assert/strict";

// `never[]` admits every constructor, whatever its parameters.
type ErrorClass<E extends Error> = abstract new (...parameters: never[]) => E;

export function assert(condition: unknown, message = "Expected a truthy value"): asserts condition {
  nodeAssert.ok(condition, message);
}

export function assertEquals<T>(actual: T, expected: T, message?: string): void {
  try {
    nodeAssert.deepEqual(actual, expected);
  } catch (error) {
    if (message !== undefined && error instanceof Error) error.message += `\n${message}`;
    throw error;
  }
}

export function assertAlmostEquals(
  actual: number,
  expected: number,
  tolerance: number = Math.abs(expected * 1e-7),
  message = "",
): void {
  assert(
    Object.is(actual, expected) || Math.abs(actual - expected) <= tolerance,
    `Expected ${actual} to be within ${tolerance} of ${expected} ${message}`,
  );
}

export function assertStringIncludes(actual: string, expected: string, message = ""): void {
  assert(actual.includes(expected), `Expected "${actual}" to contain "${expected}" ${message}`);
}

export function assertMatch(actual: string, expected: RegExp, message = ""): void {
  assert(expected.test(actual), `Expected "${actual}" to match ${expected} ${message}`);
}

export function assertThrows<E extends Error>(
  action: () => unknown,
  errorClass: ErrorClass<E>,
  messageIncludes = "",
): E {
  try {
    action();
  } catch (error) {
    return checkError(error, errorClass, messageIncludes);
  }
  nodeAssert.fail("Expected the function to throw");
}

export async function assertRejects<E extends Error>(
  action: () => PromiseLike<unknown>,
  errorClass: ErrorClass<E>,
  messageIncludes = "",
): Promise<E> {
  const promise = action();
  try {
    await promise;
  } catch (error) {
    return checkError(error, errorClass, messageIncludes);
  }
  nodeAssert.fail("Expected the function to reject");
}

function checkError<E extends Error>(error: unknown, errorClass: ErrorClass<E>, text: string): E {
  assert(error instanceof errorClass, `Expected a ${errorClass.name}, but got ${error}`);
  assertStringIncludes(error.message, text);
  return error;
}
