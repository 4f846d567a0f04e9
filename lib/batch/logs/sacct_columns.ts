/** Chooses the columns of a `sacct` file from which each fact about a job is read. */

import { InputError, type Place } from "../../base/mod.ts";
import type { HostUnit, LogOptions } from "./model.ts";
import {
  CUT,
  type DayOrder,
  isCut,
  JOB_ID,
  readCount,
  readDate,
  readDuration,
  readLimit,
  readMinutes,
  readNodeCount,
  readResource,
} from "./sacct_values.ts";

export interface Column<Value> {
  readonly name: string;
  of(cells: readonly string[]): Value;
}

type NamedReader = [name: string, read: (cell: string) => number];

const anything = () => true;

const SIZE_COLUMNS = {
  processor: { given: ["AllocCPUS", "NCPUS", "AllocTRES"], asked: ["ReqCPUS", "ReqTRES"] },
  node: {
    given: ["AllocNodes", "NNodes", "AllocTRES", "NodeList"],
    asked: ["ReqNodes", "ReqTRES"],
  },
} as const;

export class Columns {
  /** By position, the columns that are read, each with a test of whether a cell could be its own. */
  readonly checked: ({ name: string; check(cell: string): boolean } | undefined)[] = [];
  readonly id: Column<string> | undefined;
  readonly cluster: Column<string> | undefined;
  readonly state: Column<string> | undefined;
  readonly nodeList: Column<string> | undefined;
  readonly submit: Column<number>;
  readonly eligible: Column<number> | undefined;
  readonly start: Column<number> | undefined;
  readonly end: Column<number> | undefined;
  readonly elapsed: Column<number> | undefined;
  readonly limit: Column<number> | undefined;
  /** A column that is blank for steps alone. */
  readonly ofJobsOnly: Column<string> | undefined;
  /** The best first. */
  readonly sizes: readonly Column<number>[];
  readonly hostUnit: HostUnit;
  /** Each has the columns that give one duration in two ways. */
  readonly #pairs: (readonly [Column<number>, Column<number>])[] = [];

  constructor(
    private readonly names: readonly string[],
    options: LogOptions,
    dayOrder: () => DayOrder,
    private readonly place: Place,
  ) {
    const date = (name: string) => this.#number(name, (cell) => readDate(cell, dayOrder));
    const isId = (cell: string) => JOB_ID.test(cell);
    const id = this.#text("JobID", isId), rawId = this.#text("JobIDRaw", id ? anything : isId);
    this.id = unlessCut(id, rawId, (cell) => isCut(cell) || !isId(cell));
    this.cluster = this.#text("Cluster", (cell) => /^[\w.+-]*$/.test(cell));
    this.state = this.#text("State", (cell) => /^([a-z_]+\+?( .*)?)?$/i.test(cell));
    this.nodeList = this.#text("NodeList", (cell) => !cell.includes("\n"));
    this.submit = date("Submit") ?? this.#refuse("Submit");
    this.eligible = date("Eligible");
    this.start = date("Start");
    this.end = date("End");
    this.elapsed = this.#duration(["ElapsedRaw", readCount], ["Elapsed", readDuration]);
    this.limit = this.#duration(["Timelimit", readLimit], ["TimelimitRaw", readMinutes]);
    this.ofJobsOnly = ["Timelimit", "TimelimitRaw", "User", "Partition"]
      .map((name) => this.#find(name, (cell) => cell)).find(Boolean);
    if (!this.elapsed && !(this.start && this.end)) this.#refuse("Elapsed");
    if (!this.eligible && options.fromEligible) this.#refuse("Eligible");
    if (!this.cluster && options.cluster !== undefined) this.#refuse("Cluster");

    const { processor } = SIZE_COLUMNS;
    const hasProcessors = [...processor.given, ...processor.asked].some((name) => this.#has(name));
    this.hostUnit = options.hostUnit ?? (hasProcessors ? "processor" : "node");
    const counted = options.nodeSize === undefined ? this.hostUnit : "processor";
    this.sizes = this.#sizes(counted, options.jobSize ?? "given");
    if (this.sizes.length === 0) {
      this.#refuse(counted === "node" && options.hostUnit ? "NNodes" : "NCPUS");
    }
  }

  /** The best column that has a row's size. One that is cut gives way only to its own kind. */
  sizeOf(cells: readonly string[]): Column<number> | undefined {
    const isAsked = ({ name }: Column<number>) => name.startsWith("Req");
    let cut: Column<number> | undefined;
    for (const column of this.sizes) {
      const size = column.of(cells);
      if (cut !== undefined && isAsked(cut) !== isAsked(column)) break;
      if (size > 0) return column;
      if (size === CUT) cut ??= column;
    }
    return cut;
  }

  /** A further column. Only one with a `check` tells apart the readings of a row with free text. */
  other(name: string, check?: (cell: string) => boolean): Column<string> | undefined {
    return check ? this.#text(name, check) : this.#find(name, (cell) => cell);
  }

  /** Whether the columns that give the same fact agree. */
  isConsistent(cells: readonly string[]): boolean {
    return this.#pairs.every(([one, other]) => one.of(cells) === other.of(cells));
  }

  isStep(cells: readonly string[]): boolean {
    return /\.(?!0+$)/.test(this.id?.of(cells) ?? "");
  }

  /** A fact that has two columns. The second may be spoilt, if the first is there. */
  #duration(first: NamedReader, second: NamedReader): Column<number> | undefined {
    const best = this.#number(...first);
    if (best === undefined) return this.#number(...second);
    const other = this.#text(second[0], anything) && this.#find(...second);
    if (other !== undefined) this.#pairs.push([best, other]);
    return unlessCut(best, other, (seconds) => seconds === CUT || Number.isNaN(seconds));
  }

  #sizes(unit: HostUnit, preferred: "asked" | "given"): Column<number>[] {
    const { asked, given } = SIZE_COLUMNS[unit], resource = unit === "node" ? "node" : "cpu";
    const names = preferred === "asked" ? [...asked, ...given] : [...given, ...asked];
    return names.flatMap((name) => {
      if (name === "NodeList") return this.#find(name, readNodeCount) ?? [];
      if (!name.endsWith("TRES")) return this.#number(name, readCount) ?? [];
      // A last resort is not checked, so that it makes no row ambiguous.
      const read = (cell: string) => readResource(cell, resource);
      const isNeeded = !names.some((other) => !other.endsWith("TRES") && this.#has(other));
      return (isNeeded ? this.#number(name, read) : this.#find(name, read)) ?? [];
    });
  }

  #has(name: string): boolean {
    return this.names.includes(name.toLowerCase());
  }

  #find<Value>(name: string, read: (cell: string) => Value): Column<Value> | undefined {
    const at = this.names.indexOf(name.toLowerCase());
    return at < 0 ? undefined : { name, of: (cells) => read(cells[at]!.trim()) };
  }

  #text(name: string, check: (cell: string) => boolean): Column<string> | undefined {
    if (this.#has(name)) this.checked[this.names.indexOf(name.toLowerCase())] = { name, check };
    return this.#find(name, (cell) => cell);
  }

  #number(name: string, read: (cell: string) => number): Column<number> | undefined {
    // A cell is checked and then read, and often equals the one above it.
    let lastCell: string | undefined, lastValue = NaN;
    const remembered = (cell: string) =>
      cell === lastCell ? lastValue : lastValue = read(lastCell = cell);
    this.#text(name, (cell) => !Number.isNaN(remembered(cell)));
    return this.#find(name, remembered);
  }

  #refuse(name: string): never {
    throw new InputError(
      `The log has no ${name} column: add it to sacct's --format, such as ` +
        "JobID,Cluster,Submit,Eligible,Start,End,Elapsed,Timelimit,NCPUS,NNodes,State",
      this.place,
    );
  }
}

/** `best`, with `other` for the cells that are cut. */
function unlessCut<Value>(
  best: Column<Value> | undefined,
  other: Column<Value> | undefined,
  isLost: (value: Value) => boolean,
): Column<Value> | undefined {
  if (best === undefined || other === undefined) return best ?? other;
  const of = (cells: readonly string[]) => {
    const value = best.of(cells);
    return isLost(value) && !isLost(other.of(cells)) ? other.of(cells) : value;
  };
  return { name: best.name, of };
}
