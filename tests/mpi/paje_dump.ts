import { assertEquals } from "@std/assert";
import { run } from "../support/process.ts";

/** What `pj_dump` reads in a timeline. It must have no complaint, which an unpaired link is. */
export async function dumpTimeline(path: string) {
  const { status, stdout, stderr } = await run(["pj_dump", "-l", "12", path]);
  assertEquals([status, stderr], [0, ""], stdout.slice(0, 500));
  const rows = stdout.split("\n").map((line) => line.split(", "));
  const rankOf = (container?: string) => Number(container!.slice("rank-".length));
  return {
    /** Source, destination, start and end, in ascending order. */
    links: rows.filter(([kind]) => kind === "Link")
      .map((row) => [rankOf(row[7]), rankOf(row[8]), Number(row[3]), Number(row[4])])
      .sort((one, other) => one.map((value, at) => value - other[at]!).find(Boolean) ?? 0),
    statesOf: (rank: number) =>
      rows.filter(([kind, container]) => kind === "State" && rankOf(container) === rank)
        .map((row) => [row[7], Number(row[3]), Number(row[4])]),
  };
}
