/** One shuffled run of a program after another, until one fails. */

import { InputError, PronyError } from "../base/mod.ts";
import { StopError } from "../diagnostics/mod.ts";
import { drive, type Surroundings } from "../kernel/mod.ts";
import type { ExplorationResult, Program, SimulationOptions } from "./api.ts";
import { prepareProgram, ProgramRun } from "./program_run.ts";

const QUERY = /\?prony-seed=\d+/g;

/** `onFailure` is told the seed to blame, just before its error is thrown. */
export async function explore(
  options: SimulationOptions,
  program: Program | string,
  surroundings: Surroundings,
  onFailure: (seed: number, error: PronyError) => void,
): Promise<ExplorationResult> {
  prepareProgram(options, program);
  const seeds = options.explore!;
  const hooks = typeof program === "string" ? await passQueriesOn() : undefined;
  let shortest = Infinity, longest = 0, seed = 1;
  try {
    for (; seed <= seeds; seed++) {
      // The runtime caches a file's source map under its first address, for later runs too.
      const query = seed === 1 ? "" : `?prony-seed=${seed}`;
      const shuffled = { ...options, shuffle: seed, figures: undefined };
      const run = new ProgramRun(shuffled, program, surroundings, query);
      const { makespan } = await drive(run, surroundings);
      shortest = Math.min(shortest, makespan);
      longest = Math.max(longest, makespan);
    }
    return { seeds, shortest, longest, ...options.approximate && { approximate: true } };
  } catch (error) {
    if (!(error instanceof PronyError) || error instanceof StopError) throw error;
    error.message = error.message.replaceAll(QUERY, "");
    // A file that is not there, say, has nothing to do with the seed.
    if (!(error instanceof InputError && seed === 1)) onFailure(seed, error);
    throw error;
  } finally {
    hooks?.deregister();
  }
}

/** A module is evaluated once per address. So the files that a program imports start afresh too. */
async function passQueriesOn(): Promise<{ deregister(): void }> {
  const { registerHooks } = await import("node:module");
  return registerHooks({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context), [query] = context.parentURL?.match(QUERY) ?? [];
      const isUsers = specifier !== "prony" && /^file:[^?]*$/.test(resolved.url);
      return query && isUsers ? { ...resolved, url: resolved.url + query } : resolved;
    },
  });
}
