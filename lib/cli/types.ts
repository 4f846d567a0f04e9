/** `prony types`: lets an editor check and complete a plug-in. */

import { basename, dirname, join } from "@std/path";
import { InputError, reasonOf, SurroundingsError } from "../base/errors.ts";
import type { Command } from "./command.ts";
import { generatedText } from "./generated.ts";
import { writeStdout } from "./output.ts";
import { onlyOperand } from "./values.ts";

export const command: Command = {
  usage: "[FILE]",
  description: 'Writes the declarations of the module "prony" in FILE, by default prony.d.ts. ' +
    "Beside it goes a tsconfig.json that leads an editor to them, unless the folder has one. " +
    "With - as FILE, they are printed.",
  example: "prony types",
  options: [],
  simulates: false,
  run(args) {
    const path = args.operands.length === 0 ? "prony.d.ts" : onlyOperand(args, "FILE");
    if (path === "-") return writeStdout(shippedDeclarations());
    if (!path.endsWith(".d.ts")) {
      throw new InputError("An editor takes declarations from a name that ends in .d.ts", {
        file: path,
      });
    }
    write(path, shippedDeclarations(), {});
    const paths = { prony: [`./${basename(path)}`] };
    const compilerOptions = {
      strict: true,
      noEmit: true,
      target: "esnext",
      module: "preserve",
      allowImportingTsExtensions: true,
      paths,
    };
    const configPath = join(dirname(path), "tsconfig.json");
    const config = `${JSON.stringify({ compilerOptions }, null, 2)}\n`;
    writeStdout(
      write(configPath, config, { createNew: true })
        ? `Wrote ${path} and ${configPath}\n`
        : `Wrote ${path}. Kept ${configPath}, whose compilerOptions need ` +
          `"paths": ${JSON.stringify(paths)}\n`,
    );
  },
};

function shippedDeclarations(): string {
  return generatedText("PRONY_INTERNAL_TYPES", "declarations");
}

/** Says whether it wrote, which it does not over a file that `options` protects. */
function write(path: string, text: string, options: Deno.WriteFileOptions): boolean {
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text, options);
    return true;
  } catch (error) {
    if (options.createNew && error instanceof Deno.errors.AlreadyExists) return false;
    throw new SurroundingsError(`Cannot write ${path}: ${reasonOf(error)}`);
  }
}
