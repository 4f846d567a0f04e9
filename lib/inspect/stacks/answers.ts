/** The stack files with which ranks have answered a request file in their crash folder. */

import { dirname } from "@std/path";
import { readInputText } from "../../base/io/mod.ts";
import { nameSites } from "./names.ts";
import { type StackFile, StackFileReader } from "./stack_file.ts";
import { mergeStacks, type StackTree } from "./tree.ts";

/** The other end of both names is `lib/diagnostics/sampler/sampler.c`. */
const STACK_FILE = /\.stacks$/;
const REQUEST_FILE = /(^|\/)show-stacks$/;

export interface AnsweredStacks extends StackTree {
  /** Of the latest request, since 1970. */
  readonly timeSeconds: number;
}

export class Answers {
  readonly #reader = new StackFileReader();
  readonly #files: { file: string; folder: string; stacks: StackFile }[] = [];
  /** The latest request in each folder. */
  readonly #requests = new Map<string, number>();

  /** Says whether the file is an answer or a request. Throws an `InputError` for a damaged one. */
  take(file: string): boolean {
    if (!STACK_FILE.test(file)) return REQUEST_FILE.test(file);
    const stacks = this.#reader.read(readInputText(file, "stack file"), file),
      folder = dirname(file);
    this.#files.push({ file, folder, stacks });
    this.#requests.set(folder, Math.max(stacks.request, this.#requests.get(folder) ?? 0));
    return true;
  }

  /** `outdated` are files of processes that had ended by the latest request, as an earlier job's. */
  async merge(): Promise<{ stacks: AnsweredStacks | undefined; outdated: string[] }> {
    const { latest = [], earlier = [] } = Object.groupBy(
      this.#files,
      ({ folder, stacks }) => stacks.request === this.#requests.get(folder) ? "latest" : "earlier",
    );
    const processes = latest.map(({ stacks }) => stacks),
      outdated = earlier.map(({ file }) => file);
    if (processes.length === 0) return { stacks: undefined, outdated };
    await nameSites(processes);
    const timeSeconds = this.#requests.values().reduce((a, b) => Math.max(a, b)) / 1e6;
    return { stacks: { ...mergeStacks(processes), timeSeconds }, outdated };
  }
}
