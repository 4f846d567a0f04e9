/** The timeline of a replay, in the Paje format. */

import {
  createOutput,
  createReplacement,
  makeTemporaryFile,
  type OutputFile,
} from "../../base/io/mod.ts";
import { pajeDefinitions } from "../../base/formats/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import { ACTION_NAMES, ActionKind, ACTIONS } from "../action.ts";
import type { TimelineWriter } from "./writer.ts";

const DECIMALS = 12;
const COMMENT = "#".charCodeAt(0), NEWLINE = "\n".charCodeAt(0), SPACE = " ".charCodeAt(0);

/** Each event's number, as SimGrid has them, with its name and fields. */
const EVENTS = [
  [0, "DefineContainerType", "Alias Type Name"],
  [2, "DefineStateType", "Alias Type Name"],
  [4, "DefineLinkType", "Alias Type StartContainerType EndContainerType Name"],
  [5, "DefineEntityValue", "Alias Type Name Color"],
  [6, "CreateContainer", "Time Alias Type Container Name"],
  [7, "DestroyContainer", "Time Type Name"],
  [12, "PushState", "Time Type Container Value"],
  [13, "PopState", "Time Type Container"],
  [15, "StartLink", "Time Type Container Value StartContainer Key Size"],
  [16, "EndLink", "Time Type Container Value EndContainer Key"],
] as const;

// The types' aliases are 1 for ranks, 2 for states and 3 for links. A rank's is its number plus 1,
// since the root container is 0.
const TYPES = "0 1 0 MPI\n2 2 1 MPI_STATE\n4 3 0 1 1 MPI_LINK\n";

function header(): string {
  const values = ACTION_NAMES.map((name, kind) => `5 ${name} 2 ${name} "${colorOf(kind)}"\n`);
  return pajeDefinitions(EVENTS) + TYPES + values.join("");
}

function colorOf(kind: ActionKind): string {
  if (kind === ActionKind.Compute) return "0.2 0.6 0.3";
  const { sends, receives, completesRequests, isCollective } = ACTIONS[kind];
  if (receives) return "0.8 0.2 0.2";
  if (sends) return "0.2 0.4 0.8";
  if (completesRequests) return "0.9 0.7 0.1";
  return isCollective ? "0.6 0.3 0.7" : "0.7 0.7 0.7";
}

const enum RankStatus {
  Unstarted,
  InAction,
  Finished,
}

/**
 * Events must be in time order, so a link's start is written before anyone knows whether it will
 * end. Its key is its position in the file, where `close` turns an unended one into a comment.
 */
export class PajeTimeline implements TimelineWriter {
  readonly #file: OutputFile;
  /** The real output when it is a pipe, which cannot be corrected: `#file` is then a draft. */
  readonly #pipe: OutputFile | undefined;
  readonly #statuses: Uint8Array;
  readonly #openLinks = new Set<number>();

  constructor(path: string, private readonly kernel: Kernel, rankCount: number) {
    const output = createReplacement(path, "timeline");
    this.#pipe = Deno.statSync(path).isFile ? undefined : output;
    const file = this.#file = this.#pipe
      ? createOutput(makeTemporaryFile("timeline"), "timeline")
      : output;
    this.#statuses = new Uint8Array(rankCount);
    file.text(header());
    for (let rank = 0; rank < rankCount; rank++) {
      this.#event("6 ", " ", rank);
      file.text(` 1 0 rank-${rank}\n`);
    }
  }

  enter(rank: number, kind: ActionKind): void {
    this.#changeStatus(rank, RankStatus.InAction);
    this.#event("12 ", " 2 ", rank);
    this.#file.byte(SPACE);
    this.#file.text(ACTIONS[kind].name);
    this.#file.byte(NEWLINE);
  }

  startLink(rank: number, sizeBytes: number): number {
    const link = this.#file.position;
    this.#openLinks.add(link);
    this.#linkEvent("15 ", rank, link);
    this.#file.byte(SPACE);
    this.#file.integer(Math.round(sizeBytes));
    this.#file.byte(NEWLINE);
    return link;
  }

  endLink(rank: number, link: number): void {
    this.#openLinks.delete(link);
    this.#linkEvent("16 ", rank, link);
    this.#file.byte(NEWLINE);
  }

  finish(rank: number): void {
    this.#changeStatus(rank, RankStatus.Finished);
    this.#event("7 ", " 1 ", rank);
    this.#file.byte(NEWLINE);
  }

  /** Leaves a file that reads, however far the run has come. */
  close(): void {
    const file = this.#file;
    try {
      const isPartial = this.#statuses.some((status) => status !== RankStatus.Finished);
      this.#statuses.forEach((status, rank) => {
        if (status !== RankStatus.Finished) this.finish(rank);
      });
      if (isPartial) file.text("# Partial: the run ended before every rank had finished.\n");
      for (const link of this.#openLinks) file.overwrite(link, COMMENT);
      file.close();
      if (this.#pipe) copyAndClose(file.path, this.#pipe);
    } finally {
      if (this.#pipe) Deno.removeSync(file.path);
    }
  }

  #changeStatus(rank: number, status: RankStatus): void {
    if (this.#statuses[rank] === RankStatus.InAction) {
      this.#event("13 ", " 2 ", rank);
      this.#file.byte(NEWLINE);
    }
    this.#statuses[rank] = status;
  }

  #linkEvent(number: string, rank: number, link: number): void {
    this.#event(number, " 3 0 PTP ", rank);
    this.#file.byte(SPACE);
    this.#file.integer(link);
  }

  /** Starts a line: the event's number, the date, some fixed fields and the rank's container. */
  #event(number: string, fields: string, rank: number): void {
    const file = this.#file;
    file.text(number);
    file.fixed(this.kernel.now, DECIMALS);
    file.text(fields);
    file.integer(rank + 1);
  }
}

function copyAndClose(path: string, output: OutputFile): void {
  using draft = Deno.openSync(path);
  const buffer = new Uint8Array(1 << 16);
  for (let count; (count = draft.readSync(buffer)) !== null;) {
    output.bytes(buffer.subarray(0, count));
  }
  output.close();
}
