import { InputError } from "../base/errors.ts";

/** Throws if an output that `flag` names is one of the inputs, under any name or link. */
export function refuseOverwriting(
  inputs: Iterable<string | undefined>,
  outputs: readonly string[],
  flag: string,
): void {
  const taken = new Set(outputs.map(identityOf));
  taken.delete(undefined);
  for (const input of inputs) {
    if (input === undefined || !taken.has(identityOf(input))) continue;
    throw new InputError(`${flag} would overwrite this input: name another file`, { file: input });
  }
}

function identityOf(path: string): string | undefined {
  try {
    const { isFile, dev, ino } = Deno.statSync(path);
    return isFile && ino !== null ? `${dev}:${ino}` : undefined;
  } catch {
    return undefined; // It does not exist yet.
  }
}
