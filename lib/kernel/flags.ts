/** The flags that every simulating command has. `DIAGNOSTICS_OPTIONS` declares the sanitizer's. */

import { InputError } from "../base/mod.ts";
import type { RunOptions } from "./run.ts";
import { readSuppressed } from "../sanitizer/mod.ts";
import type { Arguments, Option } from "../base/flags/mod.ts";

export const FIGURES_OPTION: Option = {
  name: "figures",
  value: "FILE",
  output: {},
  help: "also write the headline figures, as JSON",
};

export function readSanitizerOptions(args: Arguments): RunOptions {
  const [file, lists] = args.has("suppress")
    ? ["--suppress", args.values("suppress")]
    : ["PRONY_SUPPRESS", [Deno.env.get("PRONY_SUPPRESS") ?? ""]];
  const names = lists.flatMap((list) => list.split(",")).map((name) => name.trim());
  const suppress = readSuppressed(names.filter((name) => name !== ""), { file });
  return { sanitize: asksToSanitize(args), suppress };
}

function asksToSanitize(args: Arguments): boolean {
  if (args.has("sanitize")) return true;
  const text = Deno.env.get("PRONY_SANITIZE") || "0";
  if (text === "0" || text === "1") return text === "1";
  throw new InputError(`Cannot read "${text}": set it to 1 or 0`, { file: "PRONY_SANITIZE" });
}
