/** Writes a job's dependency with the ids that the run gives to the jobs of its log. */

import type { Row } from "../../logs/model.ts";
import { writtenId } from "./reruns.ts";

const JOB = /(?<=:)(\d+(?:_\d+)?)(_\*)?/g;

export class JobIds {
  /** By the id of a job that ran several times: that of its last run. */
  readonly #lastRuns = new Map<string, string>();
  /** By each id that a dependency may have. Many a log has no dependency. */
  #ids: Map<string, string> | undefined;

  /** `rawIdOf` gives the id that a task of an array has besides `ARRAY_INDEX`. */
  constructor(
    private readonly rows: readonly Row[],
    private readonly rawIdOf: (row: Row) => string,
  ) {
    for (const { id } of rows) {
      if (typeof id === "string" && id.includes("~")) this.#lastRuns.set(writtenId({ id }), id);
    }
  }

  /** Whether a later row is another run of the same job. */
  isRerun(row: Row): boolean {
    return this.#lastRuns.size > 0 && (this.#lastRuns.get(writtenId(row)) ?? row.id) !== row.id;
  }

  /** `isWhole` says whether the log has every job that it names. */
  translate(dependency: string): { text: string; isWhole: boolean } {
    const ids = this.#ids ??= this.#listIds();
    let isWhole = true;
    const text = dependency.replace(/^(?=\d)/, "afterany:").replace(JOB, (_, id) => {
      isWhole &&= ids.has(id);
      return ids.get(id) ?? id;
    });
    return { text, isWhole };
  }

  #listIds(): Map<string, string> {
    const ids = new Map<string, string>(), arrays = new Set<string>();
    for (const row of this.rows) {
      const id = `${row.id}`;
      ids.set(writtenId(row), id);
      if (!id.includes("_")) continue;
      ids.set(this.rawIdOf(row), id);
      arrays.add(id.split("_")[0]!);
    }
    // The last task has the array's id as its raw one.
    for (const array of arrays) ids.set(array, array);
    return ids;
  }
}
