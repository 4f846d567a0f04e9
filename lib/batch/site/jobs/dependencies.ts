/** Writes a job's dependency with the ids that the run gives to the jobs of its log. */

import type { Row } from "../../logs/model.ts";
import { writtenId } from "./reruns.ts";

export class JobIds {
  /** By each id that a dependency may have. That of a requeued job stands for its last run. */
  readonly #ids = new Map<string, string>();

  /** `rawIdOf` gives the id that a task of an array has besides `ARRAY_INDEX`. */
  constructor(rows: readonly Row[], rawIdOf: (row: Row) => string) {
    const tasks = rows.filter(({ id }) => typeof id === "string" && id.includes("_"));
    for (const row of tasks) this.#ids.set(rawIdOf(row), `${row.id}`);
    for (const row of rows) this.#ids.set(writtenId(row), `${row.id}`);
    for (const array of new Set(tasks.map(({ id }) => `${id}`.split("_")[0]!))) {
      this.#ids.set(array, array);
    }
  }

  /** Whether a later row is another run of the same job. */
  isRerun(row: Row): boolean {
    return this.#ids.get(writtenId(row)) !== `${row.id}`;
  }

  /** `isWhole` says whether the log has every job that it names. */
  translate(dependency: string): { text: string; isWhole: boolean } {
    let isWhole = true;
    const text = dependency.replace(/^(?=\d)/, "afterany:")
      .replace(/(?<=:)(\d+(?:_\d+)?)(_\*)?/g, (_, id) => {
        isWhole &&= this.#ids.has(id);
        return this.#ids.get(id) ?? id;
      });
    return { text, isWhole };
  }
}
