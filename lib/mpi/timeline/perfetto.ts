/** The timeline of a run in Chrome's trace-event JSON, which the Perfetto viewer opens. */

import { createReplacement, type OutputFile } from "../../base/io/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import { type ActionKind, ACTIONS } from "../action.ts";
import type { TimelineWriter } from "./writer.ts";

const MICROSECONDS_PER_SECOND = 1e6, DECIMALS = 6;
const EVENT_START = ',\n{"ph":"';
const INSTANT = "i".charCodeAt(0);

/**
 * A rank is a thread, an action a slice and a message a flow. Events are written in the order in
 * which they happen, which is what ties an arrow to its slice when several share an instant.
 */
export class PerfettoTimeline implements TimelineWriter {
  readonly #file: OutputFile;
  readonly #isCorrectable: boolean;
  readonly #isInAction: Uint8Array;
  /** A link is named by the position of its phase in the file. */
  readonly #openLinks = new Set<number>();
  #unfinishedCount: number;

  constructor(path: string, private readonly kernel: Kernel, hostNames: readonly string[]) {
    const file = this.#file = createReplacement(path, "timeline");
    this.#isCorrectable = Deno.statSync(path).isFile;
    this.#isInAction = new Uint8Array(hostNames.length);
    this.#unfinishedCount = hostNames.length;
    const metadata = (name: string, tid: number, args: object) =>
      JSON.stringify({ ph: "M", ts: 0, pid: 1, tid, name, args });
    file.text(`{"displayTimeUnit":"ns","traceEvents":[\n`);
    file.text(metadata("process_name", 1, { name: "MPI ranks" }));
    hostNames.forEach((host, rank) => {
      file.text(`,\n${metadata("thread_name", rank + 1, { name: `rank ${rank} on ${host}` })}`);
      file.text(`,\n${metadata("thread_sort_index", rank + 1, { sort_index: rank })}`);
    });
  }

  enter(rank: number, kind: ActionKind): void {
    this.#leave(rank);
    this.#isInAction[rank] = 1;
    this.#event("B", rank, ',"cat":"mpi","name":"');
    this.#file.text(ACTIONS[kind].name);
    this.#file.text('"}');
  }

  startLink(rank: number): number {
    const link = this.#file.position + EVENT_START.length;
    this.#openLinks.add(link);
    this.#flowEvent("s", rank, link, "}");
    return link;
  }

  endLink(rank: number, link: number): void {
    this.#openLinks.delete(link);
    this.#flowEvent("f", rank, link, ',"bp":"e"}');
  }

  finish(rank: number): void {
    this.#leave(rank);
    this.#unfinishedCount--;
  }

  /** Leaves valid JSON, however far the run has come. An arrow with no end becomes a mark. */
  close(): void {
    const file = this.#file;
    this.#isInAction.forEach((_, rank) => this.#leave(rank));
    file.text(`\n],"otherData":{"partial":${this.#unfinishedCount > 0}}}\n`);
    if (this.#isCorrectable) { for (const link of this.#openLinks) file.overwrite(link, INSTANT); }
    file.close();
  }

  #leave(rank: number): void {
    if (this.#isInAction[rank] === 1) this.#event("E", rank, "}");
    this.#isInAction[rank] = 0;
  }

  #flowEvent(phase: string, rank: number, link: number, end: string): void {
    this.#event(phase, rank, ',"cat":"message","name":"message","id":');
    this.#file.integer(link);
    this.#file.text(end);
  }

  #event(phase: string, rank: number, rest: string): void {
    const file = this.#file;
    file.text(EVENT_START);
    file.text(phase);
    file.text('","ts":');
    file.fixed(this.kernel.now * MICROSECONDS_PER_SECOND, DECIMALS);
    file.text(',"pid":1,"tid":');
    file.integer(rank + 1);
    file.text(rest);
  }
}
