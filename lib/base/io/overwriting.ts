import { statusOf } from "./best_effort.ts";
import { InputError, PronyError } from "../mod.ts";
import { fileIdentity } from "./file_identity.ts";
import { MODULE_NAME, moduleFiles } from "./module_files.ts";

/**
 * Throws if an output that `flag` names is one of the inputs, under any name or link, or is imported
 * by one.
 */
export function refuseOverwriting(
  inputs: Iterable<string | undefined>,
  outputs: readonly string[],
  flag: string,
): void {
  const taken = new Set(outputs.map(identityOf));
  taken.delete(undefined);
  const files = [...new Set(inputs)].filter((input) => input !== undefined);
  const modules = files.filter((file) => MODULE_NAME.test(file));
  // Listing imports takes a process, so it is done only where it could matter.
  const imports = modules.length > 0 && outputs.some(isImportable)
    ? modules.flatMap(importsOf)
    : [];
  const file = [...files, ...imports].find((input) => taken.has(identityOf(input)));
  if (file === undefined) return;
  throw new InputError(`${flag} would overwrite this input: name another file`, { file });
}

function isImportable(path: string): boolean {
  if (identityOf(path) === undefined || Deno.statSync(path).size === 0) return false;
  const name = Deno.realPathSync(path);
  return MODULE_NAME.test(name) || name.endsWith(".json");
}

function importsOf(module: string): string[] {
  try {
    return moduleFiles(module, "module");
  } catch (error) {
    if (error instanceof PronyError) return []; // Loading it will say what is wrong.
    throw error;
  }
}

function identityOf(path: string): string | undefined {
  const status = statusOf(path);
  return status?.isFile ? fileIdentity(path, status) : undefined;
}
