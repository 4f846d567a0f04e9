/** From a program's file to its default export. */

import { SurroundingsError } from "../base/mod.ts";
import { importDefault } from "../base/io/mod.ts";
import type { Program } from "./api.ts";
import { thrownFault } from "./runtime/faults.ts";

export async function loadProgram(file: string, query: string): Promise<Program> {
  const failure = (error: unknown) => thrownFault(`${file}: The program failed to load`, error);
  const program = await importDefault(file, "program", failure, query);
  if (typeof program === "function") return program as Program;
  throw new SurroundingsError(
    `${file}: The program has no function as its default export: write ` +
      '"export default function (sim) { ... }"',
  );
}

/** The runtime would leave in silence, with status 0, once nothing can ever end `work`. */
export function unlessStuck(file: string, work: Promise<void>): Promise<void> {
  const stuck = Promise.withResolvers<void>();
  const onIdle = (event: Event) => {
    event.preventDefault();
    stuck.reject(
      new SurroundingsError(
        `${file}: The program awaits something that can never come. No actor runs before the ` +
          "default export has returned, so wait for actors in another actor, with join",
      ),
    );
  };
  addEventListener("beforeunload", onIdle);
  return Promise.race([work, stuck.promise])
    .finally(() => removeEventListener("beforeunload", onIdle));
}
