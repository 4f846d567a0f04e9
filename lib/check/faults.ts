/** The faults of one file, gathered up to a limit. */

import { formatPlace, type InputError, survives } from "../base/mod.ts";

const MOST_LISTED = 100;
/** Of those that differ only in their line. */
const MOST_ALIKE = 10;
/** Reading stops there. */
const MOST_COUNTED = 10_000;

class Enough extends Error {}

export class FaultList {
  readonly #messages = new Set<string>();
  readonly #listed: InputError[] = [];
  readonly #countsByCause = new Map<string, number>();
  hasStopped = false;

  get count(): number {
    return this.#messages.size;
  }

  readonly add = (fault: InputError): void => {
    const { message, place } = fault;
    if (this.#messages.has(message)) return;
    this.#messages.add(message);
    const cause = message.slice(place ? formatPlace(place).length : 0);
    const alikeCount = this.#countsByCause.get(cause) ?? 0;
    this.#countsByCause.set(cause, alikeCount + 1);
    if (alikeCount < MOST_ALIKE && this.#listed.length < MOST_LISTED) this.#listed.push(fault);
    if (this.count >= MOST_COUNTED) throw new Enough();
  };

  /** Runs `read`, which gives its faults to `add` or throws one. */
  gather(read: () => void): void {
    try {
      survives(read, this.add);
    } catch (error) {
      if (!(error instanceof Enough)) throw error;
      this.hasStopped = true;
    }
  }

  /** In the order of the file. */
  listed(): InputError[] {
    const byFile = Map.groupBy(this.#listed, ({ place }) => place?.file);
    return [...byFile.values()]
      .flatMap((faults) => faults.sort((one, other) => lineOf(one) - lineOf(other)));
  }
}

/** What is about the whole file comes last. */
function lineOf({ place }: InputError): number {
  return place?.line ?? Number.MAX_SAFE_INTEGER;
}
