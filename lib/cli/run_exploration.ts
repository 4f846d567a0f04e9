/** `prony run --explore`: one shuffled run after another, until one fails. */

import { InputError, PronyError } from "../base/errors.ts";
import { shellWord } from "../base/text/shell.ts";
import { formatSeconds, plural } from "../base/text/wording.ts";
import { StopError } from "../diagnostics/signals/signals.ts";
import type { SimulationResult } from "../programs/api.ts";
import type { Arguments } from "./command.ts";
import { writeStdout } from "./format/output.ts";
import { wholeNumber } from "./options/values.ts";

const QUERY = /\?prony-seed=\d+/g;

/** `simulate` must import the program with `query` at the end of its address. */
export async function explore(
  args: Arguments,
  simulate: (seed: number, query: string) => Promise<SimulationResult>,
): Promise<void> {
  const count = wholeNumber(args, "explore")!;
  const rival = ["shuffle", "paje", "perfetto", "record"].find((name) => args.has(name));
  if (rival !== undefined) {
    throw new InputError(`--explore makes many runs, and --${rival} is for one: keep one of them`);
  }
  await passQueriesOn();
  // What a thousand runs print would bury the verdict.
  console.log = console.info = console.debug = () => {};
  let shortest = Infinity, longest = 0;
  for (let seed = 1; seed <= count; seed++) {
    // The runtime caches a file's source map under its first address, for later runs too.
    const query = seed === 1 ? "" : `?prony-seed=${seed}`;
    const { makespan } = await simulate(seed, query).catch((error) => {
      throw withCommand(error, seed, count);
    });
    shortest = Math.min(shortest, makespan);
    longest = Math.max(longest, makespan);
  }
  writeStdout(
    args.has("json")
      ? `${JSON.stringify({ seeds: count, shortest, longest })}\n`
      : `No failure in ${plural(count, "seed")}, with makespans from ` +
        `${formatSeconds(shortest)} to ${formatSeconds(longest)}\n`,
  );
}

/** A module is evaluated once per address. So the files that a program imports start afresh too. */
async function passQueriesOn(): Promise<void> {
  const { registerHooks } = await import("node:module");
  registerHooks({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context), [query] = context.parentURL?.match(QUERY) ?? [];
      const isUsers = specifier !== "prony" && /^file:[^?]*$/.test(resolved.url);
      return query && isUsers ? { ...resolved, url: resolved.url + query } : resolved;
    },
  });
}

function withCommand(error: unknown, seed: number, count: number): unknown {
  if (!(error instanceof PronyError) || error instanceof StopError) return error;
  const words = [...Deno.args], at = words.findIndex((word) => /^--explore(=|$)/.test(word));
  words.splice(at, words[at] === "--explore" ? 2 : 1, "--shuffle", `${seed}`);
  error.message = error.message.replaceAll(QUERY, "");
  // A file that is not there, say, has nothing to do with the seed.
  if (error instanceof InputError && seed === 1) return error;
  writeStdout(`Seed ${seed} of ${count} fails. To run it again:\n`);
  writeStdout(`prony ${words.map(shellWord).join(" ")}\n`);
  return error;
}
