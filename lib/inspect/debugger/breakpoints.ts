import { InputError } from "../../base/mod.ts";
import type { Connection, Location } from "./connection.ts";
import { formatLine, locationOf, type Sources } from "./sources.ts";

interface Breakpoint {
  readonly number: number;
  readonly fileName: string;
  readonly line: number;
  readonly condition: string | undefined;
  /** Absent until its file is loaded. */
  placed?: { readonly id: string; readonly where: string };
}

interface Placing {
  readonly breakpointId: string;
  readonly actualLocation: Location;
}

export class Breakpoints {
  readonly #byNumber = new Map<number, Breakpoint>();
  #lastNumber = 0;
  #watchesLoads = false;

  constructor(private readonly connection: Connection, private readonly sources: Sources) {}

  get count(): number {
    return this.#byNumber.size;
  }

  /** Returns its line in `list`. */
  async add(fileName: string, line: number, condition: string | undefined): Promise<string> {
    const breakpoint = { number: this.#lastNumber + 1, fileName, line, condition };
    if (!await this.#place(breakpoint) && !this.#watchesLoads) {
      this.#watchesLoads = true;
      const instrumentation = "beforeScriptExecution";
      await this.connection.call("Debugger.setInstrumentationBreakpoint", { instrumentation });
    }
    this.#byNumber.set(++this.#lastNumber, breakpoint);
    return describe(breakpoint);
  }

  /** To be called before a new script runs. Returns lines that tell what has changed. */
  async placePending(): Promise<string[]> {
    const news = [];
    for (const breakpoint of this.#byNumber.values()) {
      try {
        if (!breakpoint.placed && await this.#place(breakpoint)) news.push(describe(breakpoint));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.#byNumber.delete(breakpoint.number);
        news.push(`Breakpoint ${breakpoint.number} is deleted. ${error.message}`);
      }
    }
    return news;
  }

  /** All of them if no number is given. */
  async delete(number: number | undefined): Promise<void> {
    for (const each of number === undefined ? [...this.#byNumber.keys()] : [number]) {
      const breakpoint = this.#byNumber.get(each);
      if (!breakpoint) throw new InputError(`There is no breakpoint ${each}: "breaks" lists them`);
      this.#byNumber.delete(each);
      const breakpointId = breakpoint.placed?.id;
      if (breakpointId) await this.connection.call("Debugger.removeBreakpoint", { breakpointId });
    }
  }

  list(): string[] {
    return [...this.#byNumber.values()].map(describe);
  }

  numberAmong(ids: readonly string[]): number | undefined {
    return this.#byNumber.values().find(({ placed }) => placed && ids.includes(placed.id))?.number;
  }

  async #place(breakpoint: Breakpoint): Promise<boolean> {
    const { fileName, line, condition } = breakpoint, file = this.sources.find(fileName);
    if (!file) return false;
    const request = { location: locationOf({ file, line }), condition };
    const placing = await this.connection.call<Placing>("Debugger.setBreakpoint", request);
    const where = formatLine(this.sources.lineAt(placing.actualLocation));
    breakpoint.placed = { id: placing.breakpointId, where };
    return true;
  }
}

function describe({ number, fileName, line, condition, placed }: Breakpoint): string {
  return `Breakpoint ${number} at ${placed?.where ?? `${fileName}:${line}`}` +
    (condition ? ` if ${condition}` : "") +
    (placed ? "" : " is pending: the run has loaded no such file so far");
}
