/** What every function of the library does around its work. */

import { dirname } from "@std/path";
import {
  formatPlace,
  InputError,
  isRecord,
  NO_DEBUG_LOG,
  type OptionType,
  PronyError,
  withOptionNames,
} from "./base/mod.ts";
import { unlessItFails } from "./base/io/mod.ts";
import type { Diagnostics } from "./diagnostics/mod.ts";

type Surroundings = Pick<Diagnostics, "warn" | "debugLog" | "claimOutput">;

/** The option that every function of the library takes. */
export interface WarningOptions {
  /** Receives the warnings, which otherwise go to the console. */
  readonly onWarning?: (message: string) => void;
}

/** Calls `work`, whose warnings and errors then name options where a command's would name flags. */
export function libraryCall<Options, Result>(
  given: Options & WarningOptions,
  types: Record<string, OptionType>,
  work: (options: Options, surroundings: Surroundings) => Result,
): Result {
  if (!isRecord(given)) throw new InputError("Give the options as one object");
  const { onWarning = console.warn, ...options } = given;
  if (typeof onWarning !== "function") throw new InputError('"onWarning" takes a function');
  const surroundings: Surroundings = {
    debugLog: NO_DEBUG_LOG,
    claimOutput(path) {
      // If this fails, so does the writing, which names the cause.
      unlessItFails(() => Deno.mkdirSync(dirname(path), { recursive: true }));
      return path;
    },
    warn: (text, place) =>
      onWarning(withOptionNames(place ? `${formatPlace(place)}: ${text}` : text, types)),
  };
  const rethrow = (error: unknown): never => {
    if (error instanceof PronyError) {
      const { message, stack } = error;
      error.message = withOptionNames(message, types);
      error.stack = stack?.replace(message, () => error.message);
    }
    throw error;
  };
  try {
    const result = work(options as Options, surroundings);
    return result instanceof Promise ? result.catch(rethrow) as Result : result;
  } catch (error) {
    return rethrow(error);
  }
}
