/** Calls to the system whose failure is an answer, such as a look at a file that may be gone. */

export function unlessItFails<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}

/** Nothing if there is no such file, or if it is out of reach. Links are followed. */
export function statusOf(path: string): Deno.FileInfo | undefined {
  return unlessItFails(() => Deno.statSync(path));
}
