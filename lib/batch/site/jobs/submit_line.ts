/** The options that bear on scheduling, out of the command that submitted a job. */

const SHORT_NAMES = {
  N: "nodes",
  n: "ntasks",
  c: "cpus-per-task",
  G: "gpus",
  C: "constraint",
  p: "partition",
  d: "dependency",
  a: "array",
  b: "begin",
  w: "nodelist",
  x: "exclude",
  L: "licenses",
} as const;
const LONG_NAMES = [
  "ntasks-per-node",
  "tasks-per-node",
  "mem",
  "mem-per-cpu",
  "gres",
  "gpus-per-node",
  "gpus-per-task",
  "switches",
  "spread-job",
  "contiguous",
  "time-min",
  "prefer",
  "deadline",
  "exclusive",
  "nice",
  "requeue",
  "no-requeue",
  "wrap",
] as const;
type OptionName = typeof SHORT_NAMES[keyof typeof SHORT_NAMES] | typeof LONG_NAMES[number];

/** A switch has an empty value. `wrap` is there if no script can have added options. */
export type SubmitOptions = Partial<Record<OptionName, string>>;

const NAMES: readonly OptionName[] = [...Object.values(SHORT_NAMES), ...LONG_NAMES];
/** Those that never take the next word. Any other option does, unless that word is an option. */
const SWITCH =
  /^(-[EHIKOQWXZklsuv]+|--(bell|contiguous|exact|exclusive|get-user-env|hold|ignore-pbs|immediate|kill-on-bad-exit|label|multi-prog|nice|no-\w+|overcommit|overlap|oversubscribe|parsable|preserve-env|propagate|pty|quiet|reboot|requeue|spread-job|test-only|unbuffered|use-min-nodes|verbose|wait|x11))$/;
const PROGRAM = /(?:^|\/)(sbatch|srun|salloc)$/;

/** Slurm keeps no quotes, so reading ends at the first word that is neither option nor value. */
export function readSubmitLine(line: string): SubmitOptions {
  const words = line.split(/\s+/), program = PROGRAM.exec(words[0]!)?.[1];
  if (program === undefined) return {};
  const options: SubmitOptions = program === "sbatch" ? {} : { wrap: "" };
  for (let at = 1; words[at]?.[0] === "-"; at++) {
    const word = words[at]!, isLong = word[1] === "-", equals = isLong ? word.indexOf("=") : -1;
    const flag = isLong ? equals < 0 ? word : word.slice(0, equals) : word.slice(0, 2);
    const name = isLong
      ? longName(flag.slice(2))
      : SHORT_NAMES[flag[1] as keyof typeof SHORT_NAMES];
    if (name === "wrap") return { ...options, wrap: "" };
    const takesNext = word === flag && !SWITCH.test(word) && words[at + 1]?.[0] !== "-";
    const value = takesNext ? words[++at] ?? "" : word.slice(flag.length + (isLong ? 1 : 0));
    if (name !== undefined) options[name] = value;
  }
  return options;
}

/** A command from which `readSubmitLine` reads the same options. */
export function writeSubmitLine({ wrap, ...options }: SubmitOptions): string {
  const words = Object.entries(options).map(([name, value]) => `--${name}${value && `=${value}`}`);
  return ["sbatch", ...words, wrap === undefined ? "script" : "--wrap"].join(" ");
}

/** A long option may be cut short, as `--depend` often is. `--time` is one of its own. */
function longName(written: string): OptionName | undefined {
  if (NAMES.includes(written as OptionName)) return written as OptionName;
  const matches = written.length < 4 || written === "time"
    ? []
    : NAMES.filter((name) => name.startsWith(written));
  return matches.length === 1 ? matches[0] : undefined;
}
