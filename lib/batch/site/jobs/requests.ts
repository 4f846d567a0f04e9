/** Reads from each row of `sacct` what its job asked for. */

import type { Columns } from "../../logs/sacct_columns.ts";
import type { SacctJob, SacctListener } from "../../logs/sacct_jobs.ts";
import { readCount } from "../../logs/sacct_values.ts";
import { MEMORY, readGpus, TRES } from "../values.ts";
import { readSubmitLine, type SubmitOptions } from "./submit_line.ts";

/** Totals over a job's nodes. What the log does not tell is 0. */
export interface Amounts {
  readonly cpus: number;
  readonly nodes: number;
  readonly memory: number;
  readonly gpus: number;
}

/** All that decides a job's demand. Equal ones are one object. */
export interface Shape {
  /** The one in which it ran, or those in which it waited. */
  readonly partition: string;
  readonly asked: Amounts;
  readonly given: Amounts;
  readonly gpuType: string;
  readonly features: string;
  /** The options of its command, and those that older columns stand for. */
  readonly options: SubmitOptions;
}

export interface Request {
  readonly job: SacctJob;
  readonly shape: Shape;
  /** The options of its command that are no part of its shape. */
  readonly conditions: SubmitOptions;
  readonly rawId: string;
  readonly name: string;
  readonly state: string;
  readonly reservation: string;
}

/** A `SubmitLine`, with a text that is the same for equal options. */
interface Command extends Pick<Shape, "options">, Pick<Request, "conditions"> {
  readonly key: string;
}

const MOST_COMMANDS = 10_000;

const SHAPE_COLUMNS = [
  ["Partition"],
  ["ReqTRES"],
  ["AllocTRES"],
  ["ReqCPUS"],
  ["AllocCPUS", "NCPUS"],
  ["ReqNodes"],
  ["AllocNodes", "NNodes"],
  ["ReqMem"],
  ["AllocGRES", "ReqGRES"],
] as const;

/** Without any of them, a log shows neither partitions nor GPUs. */
const TELLING_COLUMNS = ["Partition", "AllocTRES", "ReqTRES", "AllocGRES", "ReqGRES"];

/** Where the separator is `|`, these tell a choice of features from a pipe in a command. */
const CHECKS: Readonly<Record<string, (cell: string) => boolean>> = {
  Constraints: (cell) => !/^\||\|$|\|\|/.test(cell),
  Reservation: (cell) => !/\s-/.test(cell),
  SubmitLine: (cell) => !/^\S*\|/.test(cell),
};

export class Requests implements SacctListener {
  readonly byLine = new Map<number, Request>();
  readonly #shapes = new Map<string, Shape>();
  /** People submit the same commands again and again. */
  readonly #commands = new Map<string, Command>();

  constructor(readonly wantsUnfinished: boolean) {}

  listenTo(columns: Columns): (job: SacctJob, cells: readonly string[]) => void {
    const isWanted = this.wantsUnfinished || TELLING_COLUMNS.some((name) => columns.other(name));
    if (!isWanted) return () => {};
    const reader = (...names: readonly string[]) => {
      const column = names.map((name) => columns.other(name, CHECKS[name])).find(Boolean);
      return (cells: readonly string[]) => column?.of(cells) ?? "";
    };
    const shapeReaders = [...SHAPE_COLUMNS, ["Constraints"]].map((names) => reader(...names));
    const rawId = reader("JobIDRaw"), name = reader("JobName"), state = reader("State");
    const reservation = reader("Reservation"), submitLine = reader("SubmitLine");
    return (job, cells) => {
      const { options, conditions, key } = this.#readLine(submitLine(cells));
      const texts = shapeReaders.map((read) => read(cells));
      this.byLine.set(job.line, {
        job,
        shape: this.#shapes.getOrInsertComputed(
          key + texts.join("\n"),
          () => shapeOf(texts, options),
        ),
        conditions,
        rawId: rawId(cells),
        name: name(cells),
        state: state(cells),
        reservation: reservation(cells),
      });
    };
  }

  #readLine(line: string): Command {
    if (this.#commands.size > MOST_COMMANDS) this.#commands.clear();
    return this.#commands.getOrInsertComputed(line, () => {
      const { dependency, array, begin, nice, ...options } = readSubmitLine(line);
      const conditions = { dependency, array, begin, nice };
      return { options, conditions, key: JSON.stringify(options) };
    });
  }
}

function shapeOf(texts: readonly string[], written: SubmitOptions): Shape {
  const [partition = "", askedTres = "", givenTres = "", ...rest] = texts;
  const [askedCpus, givenCpus, askedNodes, givenNodes, memory = "", gres = "", features] = rest;
  // Before 21.08, ReqMem said whether it was for each CPU or for each node.
  const [, size = "", per] = /^(.*?)([cn]?)$/.exec(memory)!;
  const licenses = askedTres.match(/(?<=\blicense\/)[^,]+/g) ?? [];
  const options = {
    ...per && !/^0+$/.test(size) && { [per === "c" ? "mem-per-cpu" : "mem"]: size },
    ...readGpus(gres).length > 0 && { gres },
    ...licenses.length > 0 && { licenses: licenses.join().replaceAll("=", ":") },
    ...written,
  };
  const asked = amountsOf(askedTres, askedCpus, askedNodes);
  return {
    partition,
    asked: { ...asked, memory: asked.memory || (per ? 0 : MEMORY.read(size) ?? 0) },
    given: amountsOf(givenTres, givenCpus, givenNodes),
    gpuType: /gres\/gpu:([^=,]+)=/.exec(askedTres)?.[1] ?? "",
    features: features || (written.constraint ?? ""),
    options,
  };
}

function amountsOf(list: string, cpus = "", nodes = ""): Amounts {
  const tres = TRES.read(list) ?? new Map<string, number>();
  const count = (text: string, name: string) =>
    Math.round(tres.get(name) ?? Math.max(0, readCount(text) || 0));
  const typed = [...tres].find(([name]) => name.startsWith("gres/gpu:"))?.[1];
  return {
    cpus: count(cpus, "cpu"),
    nodes: count(nodes, "node"),
    memory: tres.get("mem") ?? 0,
    gpus: tres.get("gres/gpu") ?? typed ?? 0,
  };
}
