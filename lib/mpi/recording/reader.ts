/** Reads the folder that `prony record` or `run --record` has written, as a replay goes. */

import { dirname } from "@std/path";
import { InputError, type OnFault, type Place, stopAtFault, survives } from "../../base/mod.ts";
import { type CoreInstance, PLAIN_CORE, type PlainLines, SITE_LIMIT } from "../../core/mod.ts";
import type { Platform, Setting } from "../../platform/mod.ts";
import { type Action, ActionKind } from "../action.ts";
import type { Group } from "../group.ts";
import { readAssumptions } from "../trace/assumptions.ts";
import { textOfRankFiles } from "../trace/list.ts";
import { RankWindows } from "../trace/rank_windows.ts";
import { quote, type TraceText } from "../trace/text.ts";
import type { RealRun, Trace, TraceOptions } from "../trace/trace.ts";
import { Communicators } from "./communicators.ts";
import { decodeArguments, kindsByVerb } from "./decode.ts";
import { checkOneRun, type RankFile, readFolder } from "./folder.ts";
import { Line } from "./line.ts";
import { Sites } from "./sites.ts";
import { commonSpeed, statedSpeed } from "./speed.ts";
import { judgeUnmodelled } from "./unmodelled.ts";

const NANOSECONDS_PER_SECOND = 1e9;
const SPEED_NOTE = "Recorded computation takes as long as it did, whatever the hosts' speed. To " +
  "scale it by that, set smpi/host-speed to the speed of the machine that recorded it.";

export function openRecording(manifestPath: string, options: TraceOptions): Trace {
  const { rankCount, onFault = stopAtFault } = options, folder = dirname(manifestPath);
  const { isComplete, unmodelledAreComputation = false } = readAssumptions(options.assume);
  const files = readFolder(manifestPath), ends = files.map(({ end }) => end);
  if (!isComplete) checkOneRun(files);
  if (rankCount !== undefined && rankCount !== files.length) {
    throw new InputError(
      `The recording has ${files.length} ranks, but the run has ${rankCount}: ` +
        `ask for ${files.length} ranks, or record again`,
      { file: folder },
    );
  }
  let note: string | undefined;
  survives(() => note = judgeUnmodelled(ends, unmodelledAreComputation, folder), onFault);
  const text = textOfRankFiles(files.map(({ file }) => file));
  return new RecordingReader(text, realRunOf(files), note === undefined ? [] : [note], options);
}

function realRunOf(files: readonly RankFile[]): RealRun | undefined {
  if (files.some(({ end }) => end.nanoseconds === undefined)) return undefined;
  const nanoseconds = files.reduce((most, { end }) => Math.max(most, end.nanoseconds!), 0);
  const clocks = new Set(files.map(({ head }) => head.clock));
  return {
    wallTime: nanoseconds / NANOSECONDS_PER_SECOND,
    clock: [...clocks].sort().join(" and "),
  };
}

/** An action's `line` is its line in the rank's file, with its site in the fraction. */
class RecordingReader implements Trace {
  readonly rankCount: number;
  readonly isLossless = true;
  readonly dialect = "current";
  readonly #streams: RankWindows;
  readonly #line: Line;
  readonly #kinds = kindsByVerb();
  readonly #communicators: Communicators;
  readonly #sites: Sites;
  readonly #onFault: OnFault | undefined;
  /** These are by rank. The core's reader shares the last two. */
  readonly #groups: (Group | undefined)[];
  readonly #contexts: Int32Array;
  readonly #flopsPerNanosecond: Float64Array;

  constructor(
    private readonly text: TraceText,
    readonly realRun: RealRun | undefined,
    readonly notes: string[],
    { instance = PLAIN_CORE, warn, onFault }: TraceOptions,
  ) {
    const rankCount = this.rankCount = text.rankCount, { calls } = instance;
    const { windows, memory } = this.#streams = new RankWindows(text, instance);
    const recordedLines = calls.readRecordedLines(memory.plainLines);
    this.#contexts = instance.ints(calls.contextsOf(recordedLines));
    this.#flopsPerNanosecond = instance.reals(calls.flopsPerNanosecondOf(recordedLines)).fill(1);
    this.#line = new Line(windows, text.pathOf);
    this.#communicators = new Communicators(rankCount);
    this.#sites = new Sites(rankCount, warn);
    this.#groups = new Array(rankCount).fill(undefined);
    this.#onFault = onFault;
  }

  runOn(platform: Platform, hosts: Int32Array, stated: Setting | undefined): void {
    if (this.realRun === undefined || this.realRun.clock === "none") return;
    // SimGrid's "auto" measures the machine that simulates.
    const isStated = stated !== undefined && stated.value !== "auto";
    const speed = isStated ? statedSpeed(stated) : commonSpeed(platform, hosts);
    this.#flopsPerNanosecond.fill(speed / NANOSECONDS_PER_SECOND);
    if (!isStated) this.notes.push(SPEED_NOTE);
  }

  plainLinesFor(instance: CoreInstance): PlainLines | undefined {
    return this.#streams.plainLinesFor(instance);
  }

  next(rank: number, action: Action): boolean {
    let isAction = false;
    while (!isAction && this.#line.advance(rank)) {
      if (this.#onFault === undefined) isAction = this.#decode(rank, action);
      else survives(() => isAction = this.#decode(rank, action), this.#onFault);
    }
    return isAction;
  }

  placeOf(rank: number, line: number): Place {
    return this.#sites.placeOf(rank, line % 1 * SITE_LIMIT) ??
      { file: this.text.pathOf(rank), line: Math.floor(line) };
  }

  fractionRead(): number {
    return this.#streams.fractionRead();
  }

  close(): void {
    this.text.close();
  }

  /** Returns whether the line is an action. */
  #decode(rank: number, action: Action): boolean {
    const line = this.#line, site = line.whole("site", 0, SITE_LIMIT - 1), verb = line.word();
    const kind = verb === "busy" ? ActionKind.Compute : this.#kinds.get(verb);
    if (kind === undefined) this.#declare(rank, site, verb);
    else {
      action.kind = kind;
      action.line = line.number + site / SITE_LIMIT;
      action.use(this.#groups[rank]);
      decodeArguments(line, action, this.rankCount);
      if (verb === "busy") action.amount *= this.#flopsPerNanosecond[rank]!;
      if (kind === ActionKind.CommCreate) action.made = this.#communicators.read(rank, line);
    }
    line.expectEnd();
    return kind !== undefined;
  }

  #declare(rank: number, site: number, verb: string): void {
    const line = this.#line;
    switch (verb) {
      case "use":
        this.#groups[rank] = this.#communicators.read(rank, line);
        this.#contexts[rank] = this.#groups[rank]?.context ?? 0;
        return;
      case "comm":
        return this.#communicators.define(rank, line);
      case "code":
        return this.#sites.defineCode(rank, site, line);
      case "source":
        return this.#sites.defineSource(rank, site, line);
      default:
        throw line.fault(`There is no call ${quote(verb)}`);
    }
  }
}
