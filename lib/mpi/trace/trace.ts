/** What an open trace is, whatever its form, and what it is opened with. */

import { oneOf, type OnFault, type OptionTypes, TEXTS, type Warn } from "../../base/mod.ts";
import type { Platform, Setting } from "../../platform/mod.ts";
import type { CoreInstance } from "../../core/mod.ts";
import type { ActionSource } from "../action.ts";
import type { Dialect } from "./dialect.ts";
import type { ListOptions } from "./list.ts";

/** What the user says of a trace, where it cannot say so itself. */
export interface TraceHints {
  /** The trace's spelling. By default it is found from the trace. */
  readonly dialect?: Dialect;
  /** What a recording has lost, as the `KEY:VALUE` of `--assume`. */
  readonly assume?: readonly string[];
}

export const TRACE_TYPES: OptionTypes<TraceHints> = {
  dialect: oneOf(["2018", "current"]),
  assume: TEXTS,
};

export interface TraceOptions extends TraceHints, ListOptions {
  /** By default the trace's own. Only a merged trace can be given more, which then do nothing. */
  readonly rankCount?: number;
  /** The core that will replay it, and so holds its text. */
  readonly instance?: CoreInstance;
  /** Whether it is known to be no list, whatever its first line. */
  readonly isMerged?: boolean;
  readonly warn: Warn;
  /** If it returns, the faulty line is skipped. */
  readonly onFault?: OnFault;
}

/** What a recording knows of the real run. */
export interface RealRun {
  /** Seconds from the end of `MPI_Init` to the start of `MPI_Finalize`, on the slowest rank. */
  readonly wallTime: number;
  /** What timed the computation: `wall`, `cpu` or `none`, or `cpu and wall` if ranks differ. */
  readonly clock: string;
}

export interface Trace extends ActionSource {
  /** Asked for before a line has shown it, this reads ahead until one does. */
  readonly dialect: Dialect;
  /** What the user should know of how the lines so far were taken. */
  readonly notes: readonly string[];
  readonly realRun?: RealRun;
  /**
   * Has a recording turn its times into flops: at the `stated` speed of the machine that made it, or
   * else at that of the hosts that it may run on. Until then, 1 ns is 1 flop.
   */
  runOn?(platform: Platform, hosts: Int32Array, stated: Setting | undefined): void;
  /** From 0 to 1, by bytes. */
  fractionRead(): number;
}
