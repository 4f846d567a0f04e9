/** The sanitizer's flags. `DIAGNOSTICS_OPTIONS` gives them to every simulating command. */

import { InputError, type Warn } from "../../base/errors.ts";
import { readSuppressed } from "../../sanitizer/findings.ts";
import { Sanitizer } from "../../sanitizer/sanitizer.ts";
import type { Arguments } from "../command.ts";

export function openSanitizer(args: Arguments, warn: Warn): Sanitizer {
  const [file, lists] = args.has("suppress")
    ? ["--suppress", args.values("suppress")]
    : ["PRONY_SUPPRESS", [Deno.env.get("PRONY_SUPPRESS") ?? ""]];
  const names = lists.flatMap((list) => list.split(",")).map((name) => name.trim());
  const suppressed = readSuppressed(names.filter((name) => name !== ""), { file });
  return new Sanitizer({ isThorough: asksToSanitize(args), suppressed, warn });
}

export function asksToSanitize(args: Arguments): boolean {
  if (args.has("sanitize")) return true;
  const text = Deno.env.get("PRONY_SANITIZE") || "0";
  if (text === "0" || text === "1") return text === "1";
  throw new InputError(`Cannot read "${text}": set it to 1 or 0`, { file: "PRONY_SANITIZE" });
}
