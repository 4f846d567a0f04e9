/** Opens the timelines that a run is asked for, as one. */

import { resolve } from "@std/path";
import { InputError } from "../../base/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import { PajeTimeline } from "./paje.ts";
import { PerfettoTimeline } from "./perfetto.ts";
import type { ActionKind } from "../action.ts";
import type { Watcher } from "../engine/watchers.ts";
import type { TimelineWriter } from "./writer.ts";

/** Hands what the ranks do to the writer of each file. */
export class Timeline implements Watcher {
  /** By the id of a send, each writer's name for its message. */
  readonly #links = new Map<number, number[]>();

  constructor(private readonly writers: readonly TimelineWriter[]) {}

  onEnter(rank: number, kind: ActionKind): void {
    for (const writer of this.writers) writer.enter(rank, kind);
  }

  onOpen(request: number, rank: number, sentBytes: number): void {
    if (sentBytes < 0) return;
    this.#links.set(request, this.writers.map((each) => each.startLink(rank, sentBytes)));
  }

  onLocalExchange(rank: number, sentBytes: number): void {
    for (const writer of this.writers) writer.endLink(rank, writer.startLink(rank, sentBytes));
  }

  onReceived(send: number, receiver: number): void {
    this.#links.get(send)!.forEach((link, at) => this.writers[at]!.endLink(receiver, link));
  }

  onFinish(rank: number): void {
    for (const writer of this.writers) writer.finish(rank);
  }

  close(): void {
    try {
      this.writers[0]?.close();
    } finally {
      this.writers[1]?.close();
    }
  }
}

export interface TimelineFiles {
  readonly paje?: string;
  readonly perfetto?: string;
}

/** `claim` turns what a flag names into the path to write. */
export function openTimeline(
  { paje, perfetto }: TimelineFiles,
  claim: (pattern: string, flag: string) => string,
  kernel: Kernel,
  hostNames: () => readonly string[],
): Timeline | undefined {
  if (paje !== undefined && perfetto !== undefined && resolve(paje) === resolve(perfetto)) {
    throw new InputError(`--paje and --perfetto both name "${paje}": give each its own file`);
  }
  const pajePath = paje && claim(paje, "--paje");
  const perfettoPath = perfetto && claim(perfetto, "--perfetto");
  const writers: TimelineWriter[] = [], timeline = new Timeline(writers);
  try {
    if (pajePath) writers.push(new PajeTimeline(pajePath, kernel, hostNames().length));
    if (perfettoPath) writers.push(new PerfettoTimeline(perfettoPath, kernel, hostNames()));
  } catch (error) {
    timeline.close();
    throw error;
  }
  return writers.length === 0 ? undefined : timeline;
}
