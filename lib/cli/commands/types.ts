/** `prony types`: lets an editor check and complete a plug-in. */

import { basename, dirname, join } from "@std/path";
import { InputError } from "../../base/mod.ts";
import { generatedText, unlessItFails, writeWholeFile } from "../../base/io/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { onlyOperand } from "../../base/flags/mod.ts";

export const command: Command = {
  usage: "[FILE]",
  description: 'Writes the declarations of the module "prony" in FILE, by default prony.d.ts. ' +
    "Beside it goes a tsconfig.json that leads an editor to them, unless the folder has one. " +
    "With - as FILE, they are printed.",
  example: "prony types",
  options: [],
  simulates: false,
  run(args, diagnostics) {
    const pattern = args.operands.length === 0 ? "prony.d.ts" : onlyOperand(args, "FILE");
    const declarations = generatedText("PRONY_INTERNAL_TYPES", "declarations");
    if (pattern === "-") return writeStdout(declarations);
    if (!pattern.endsWith(".d.ts")) {
      throw new InputError("An editor takes declarations from a name that ends in .d.ts", {
        file: pattern,
      });
    }
    const path = diagnostics.claimOutput(pattern);
    writeWholeFile(path, "declarations", [declarations]);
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
    // A link takes the name, even one that leads nowhere.
    const writesConfig = unlessItFails(() => Deno.lstatSync(configPath)) === undefined;
    if (writesConfig) writeWholeFile(configPath, "editor's settings", [config]);
    writeStdout(
      writesConfig
        ? `Wrote ${path} and ${configPath}\n`
        : `Wrote ${path}. Kept ${configPath}, whose compilerOptions need ` +
          `"paths": ${JSON.stringify(paths)}\n`,
    );
  },
};
