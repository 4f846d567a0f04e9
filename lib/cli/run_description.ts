/** What a crash report says of the command line: its inputs, and how to run it again. */

import { shellWord } from "../base/mod.ts";
import { unlessItFails } from "../base/io/mod.ts";
import type { RunDescription } from "../diagnostics/mod.ts";
import type { Arguments, Option } from "../base/flags/mod.ts";

/** The rerun has a brake of its own, which waits for a debugger for as long as it takes. */
const BRAKE_FLAGS = /^(brake|no-debugger$)/;
const SHARED_STREAM = /^\/dev\/(null|stdout|stderr|tty|fd\/[12])$/;

export function describeRun(
  command: string,
  args: Arguments,
  options: readonly Option[],
): RunDescription {
  const kept = options.filter(({ name }) => !BRAKE_FLAGS.test(name));
  const program = Deno.env.get("PRONY_INTERNAL_EXECUTABLE") ?? "prony";
  // Under that name it takes no command.
  const start = program.endsWith("/batsim") ? [program] : [program, command];
  const words = [...start, ...kept.flatMap((option) => wordsAgain(option, args))];
  const { operands } = args;
  const tail = operands.some((word) => word.startsWith("-")) ? ["--", ...operands] : operands;
  const named = kept.flatMap(({ name, output }) => output ? [] : args.values(name));
  // If the folder has been removed, every path that works is absolute.
  const changeOfFolder = unlessItFails(() => `cd ${shellWord(Deno.cwd())} && `) ?? "";
  return {
    command,
    paths: new Set([...named, ...operands]),
    rerunHead: `${changeOfFolder}${words.map(shellWord).join(" ")} --brake-at-event `,
    rerunTail: tail.map((word) => ` ${shellWord(word)}`).join(""),
  };
}

function wordsAgain({ name, value, verbatimWords, output }: Option, args: Arguments): string[] {
  const flag = `--${name}`;
  if (value === undefined) return args.has(name) ? [flag] : [];
  let values = args.values(name);
  if (output) values = (values.length > 0 ? values : output.defaults ?? []).map(redirected);
  return values.flatMap((word, index) => {
    if (verbatimWords !== undefined) return index % verbatimWords === 0 ? [flag, word] : [word];
    return word.startsWith("-") ? [`${flag}=${word}`] : [flag, word];
  });
}

/** Beside the crashed run's output, with the same ending. A descriptor's is in the run's folder. */
function redirected(path: string): string {
  if (SHARED_STREAM.test(path)) return path;
  return path.replace(/^\/(dev|proc\/self)\/fd\//, "").replace(/[^/]*$/, `rerun-${Deno.pid}-$&`);
}
