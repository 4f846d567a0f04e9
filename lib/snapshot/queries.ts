/** The questions that a snapshot asks Slurm. None of them changes anything. */

import { callSlurm } from "../inspect/mod.ts";

/** Those would narrow an answer, change its form or send the question to another cluster. */
const MEDDLING_VARIABLE = /^(SACCT_|SACCTMGR_|SCONTROL_|SLURM_(CLUSTERS|TIME_FORMAT|JSON|YAML)$)/;

/** By the name of the field. One that Slurm leaves empty is empty. */
export type Fields = Readonly<Record<string, string>>;

export async function ask(program: string, ...args: string[]): Promise<string> {
  const options = { without: MEDDLING_VARIABLE, env: { SLURM_TIME_FORMAT: "%s" } };
  return (await callSlurm(program, args, options)).stdout;
}

/** The controller's settings. */
export async function askSettings(): Promise<Fields> {
  return settingsIn(await ask("scontrol", "show", "config"));
}

/** Those of slurmdbd, which follow some of the controller's under the same names. */
export async function askDatabaseSettings(): Promise<Fields> {
  return settingsIn((await ask("sacctmgr", "show", "config")).split(/^SlurmDBD conf/m).at(-1)!);
}

/** What `scontrol show` says of each node, partition, switch or reservation. */
export async function askEntities(kind: string, ...flags: string[]): Promise<Fields[]> {
  const text = await ask("scontrol", "--oneliner", "--all", ...flags, "show", kind);
  const [firstKey] = /^\w+=/.exec(text) ?? [];
  return text.split("\n").filter((line) => firstKey && line.startsWith(firstKey))
    .map((line) => firstValues(line.matchAll(/(?:^|\s)(\w+)=(\S*)/g)));
}

export async function askTable(
  kind: string,
  fields: readonly string[],
  ...conditions: string[]
): Promise<Fields[]> {
  const format = `format=${fields.join()}`;
  const text = await ask(
    "sacctmgr",
    "--noheader",
    "--parsable2",
    "show",
    kind,
    ...conditions,
    format,
  );
  return text.split("\n").filter(Boolean).map((line) => fieldsOf(fields, line.split("|")));
}

/** The allocations that waited or ran between two Unix times, each run of a job apart. */
export async function askJobs(
  fields: readonly string[],
  start: number,
  end: number,
): Promise<Fields[]> {
  // Users write what they like into names and commands, line breaks too, but cannot guess this.
  const delimiter = `|${crypto.randomUUID().slice(0, 8)}|`;
  const text = await ask(
    "sacct",
    ...["--allusers", "--allocations", "--duplicates", "--local", "--noheader", "--noconvert"],
    ...["--parsable", `--delimiter=${delimiter}`, `--format=${fields.join()}`],
    ...[`--starttime=${localTime(start)}`, `--endtime=${localTime(end)}`],
  );
  const cells = text.split(delimiter), { length } = fields;
  return Array.from(
    { length: Math.floor(cells.length / length) },
    (_, row) => fieldsOf(fields, cells.slice(row * length, (row + 1) * length)),
  );
}

/** Slurm reads dates on the clock of the login node. */
export function localTime(date: number): string {
  return Temporal.Instant.fromEpochMilliseconds(1000 * Math.round(date))
    .toZonedDateTimeISO(Temporal.Now.timeZoneId()).toPlainDateTime().toString();
}

/** A period in pieces, since a site may bound the length of a query, and its answer is held whole. */
export function* piecesOf(start: number, end: number): Generator<[start: number, end: number]> {
  const PIECE_SECONDS = 7 * 86_400;
  for (let from = start; from < end; from += PIECE_SECONDS) {
    yield [from, Math.min(end, from + PIECE_SECONDS)];
  }
}

export function fieldsOf(names: readonly string[], cells: readonly string[]): Fields {
  return Object.fromEntries(names.map((name, at) => [name, cells[at]?.trim() ?? ""]));
}

function settingsIn(text: string): Fields {
  return firstValues(text.matchAll(/^(\w+)[ \t]*=[ \t]*(.*?)\s*$/gm));
}

/** Free text, such as the reason for a node's state, comes last and may look like more settings. */
function firstValues(matches: Iterable<RegExpExecArray>): Fields {
  const pairs = Array.from(matches, ([, key, value]) => [key!, value === "(null)" ? "" : value!]);
  return Object.fromEntries(pairs.reverse());
}
