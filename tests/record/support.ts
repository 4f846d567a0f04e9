import { assertEquals } from "@std/assert";
import { Action, ACTIONS, openTrace } from "../../lib/mpi/mod.ts";
import type { JobOptions, Mpi } from "../support/mpi.ts";
import { BINARY, inProject, type TemporaryFolder } from "../support/prony.ts";

export const PLATFORM = inProject("fixtures/examples/flat.xml");

export function programSource(name: string): string {
  return inProject("tests/record/programs", name);
}

/** Records a command in `folder`, into `rec`. `words` are further flags, and then the command. */
export async function record(
  mpi: Mpi,
  folder: TemporaryFolder,
  rankCount: number,
  words: readonly string[],
  options: JobOptions = {},
) {
  const command = [BINARY, "record", "-o", "rec", ...words];
  const outcome = await mpi.start(rankCount, command, { cwd: folder.path, ...options }).finished;
  assertEquals(outcome.status, 0, outcome.stderr);
  return outcome;
}

/** A rank's lines, without their sites, the JSON and what is struck out. */
export function callsOf(folder: TemporaryFolder, rank: number): string[] {
  return folder.read(`rec/rank-${rank}.txt`).split("\n").filter((line) =>
    /^\d+ (?!code)/.test(line)
  )
    .map((line) => line.split(/ +/).slice(1).join(" "));
}

/** The name and the place of each action of rank 0. */
export function placesOf(folder: TemporaryFolder): string[] {
  const trace = openTrace(folder.file("rec"), { warn() {} });
  const action = new Action(trace.rankCount), places = [];
  while (trace.next(0, action)) {
    const { file, line } = trace.placeOf(0, action.line);
    places.push(`${ACTIONS[action.kind].name} ${file}:${line}`);
  }
  trace.close();
  return places;
}

/** The `FILE:LINE` of the first line that holds the text. */
export function placeOfText(source: string, text: string): string {
  const lines = Deno.readTextFileSync(source).split("\n");
  return `${source}:${lines.findIndex((line) => line.includes(text)) + 1}`;
}
