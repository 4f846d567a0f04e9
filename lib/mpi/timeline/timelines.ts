/** Opens the timelines that a run is asked for, as one. */

import { resolve } from "@std/path";
import { InputError } from "../../base/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import { PajeTimeline } from "./paje.ts";
import { PerfettoTimeline } from "./perfetto.ts";
import type { Observer } from "../engine/setup.ts";

export interface Timeline extends Observer {
  close(): void;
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
  const first = pajePath ? new PajeTimeline(pajePath, kernel, hostNames().length) : undefined;
  if (!perfettoPath) return first;
  try {
    const second = new PerfettoTimeline(perfettoPath, kernel, hostNames());
    return first ? both(first, second) : second;
  } catch (error) {
    first?.close();
    throw error;
  }
}

function both(first: Timeline, second: Timeline): Timeline {
  const secondLinks = new Map<number, number>();
  return {
    enter(rank, kind) {
      first.enter(rank, kind);
      second.enter(rank, kind);
    },
    startLink(rank) {
      const link = first.startLink(rank);
      secondLinks.set(link, second.startLink(rank));
      return link;
    },
    endLink(rank, link) {
      first.endLink(rank, link);
      second.endLink(rank, secondLinks.get(link)!);
      secondLinks.delete(link);
    },
    finish(rank) {
      first.finish(rank);
      second.finish(rank);
    },
    close() {
      try {
        first.close();
      } finally {
        second.close();
      }
    },
  };
}
