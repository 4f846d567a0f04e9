/** What the debugger's commands do. Each gives the lines to print. */

import { InputError } from "../../base/mod.ts";
import type { CallFrame, Pause } from "./connection.ts";
import { formatLine, type SourceLine } from "./sources.ts";
import type { Target } from "./target.ts";
import { evaluate, firstLine, listLocals } from "./values.ts";

const LINES_OF_A_VIEW = 20;
const LINES_AROUND = 5;

export class Session {
  #frameIndex = 0;
  #describedPause: Pause | undefined;
  /** None between two events, where V8 may hold the run too, in code of no interest. */
  #frames: readonly CallFrame[] = [];

  constructor(readonly target: Target) {}

  /** Whether the run is paused where the user has not been told of. */
  get hasMoved(): boolean {
    return this.target.pause !== this.#describedPause;
  }

  /** Says where the run has just stopped, and selects its innermost frame. */
  async describeStop(): Promise<string[]> {
    this.#frameIndex = 0;
    const stop = await this.target.stop(), { pause, breakpoints } = this.target;
    this.#describedPause = pause;
    const isInSource = pause?.callFrames.some(({ location }) =>
      this.target.sources.lineAt(location)
    );
    this.#frames = pause && isInSource && !stop ? pause.callFrames : [];
    if (stop?.brakeFile) return [`At the brake "${stop.brakeFile}", ${stop.position}.`];
    if (stop) return [`Stopped ${stop.position}.`];
    if (!pause) return ["The run goes on."];
    if (!isInSource) return ["Stopped while the run waits for something outside it."];
    const number = breakpoints.numberAmong(pause.hitBreakpoints ?? []);
    const thrown = /exception|Rejection/.test(pause.reason) && pause.data;
    const cause = number ? `Breakpoint ${number},` : thrown ? `${firstLine(thrown)}, in` : "In";
    return [`${cause} ${this.#describeFrame(this.#frame())}`, ...this.#excerpt(0)];
  }

  async addBreakpoint(text: string): Promise<string[]> {
    const [, place = "", condition] = /^(.*?)(?:\s+if\s+(.+))?$/.exec(text)!;
    const { fileName, line } = this.#readPlace(place);
    return [await this.target.breakpoints.add(fileName, line, condition)];
  }

  async step(kind: "Into" | "Over" | "Out"): Promise<string[]> {
    this.#frame();
    await this.target.step(kind);
    return await this.describeStop();
  }

  /** Waits for the run only if a breakpoint may stop it. */
  async release(): Promise<string[]> {
    const { target } = this, file = await target.ask((debuggee) => debuggee.brakeFile());
    if (!file) throw new InputError(`No brake holds the run: "continue" lets it go on`);
    const removed = `Removed "${file}".`;
    if (target.breakpoints.count > 0 || target.pause) {
      await target.continue(true);
      return [removed, ...await this.describeStop()];
    }
    await target.ask((debuggee) => debuggee.leaveBrake(true));
    return [removed];
  }

  backtrace(): string[] {
    this.#frame();
    return this.#frames.map((frame, index) =>
      `${index === this.#frameIndex ? ">" : " "} #${index} ${this.#describeFrame(frame)}`
    );
  }

  selectFrame(choose: (current: number) => number): string[] {
    this.#frame();
    const index = choose(this.#frameIndex), frame = this.#frames[index];
    if (!frame) throw new InputError(`There is no frame ${index}: "backtrace" lists them`);
    this.#frameIndex = index;
    return [`#${index} ${this.#describeFrame(frame)}`, ...this.#excerpt(0)];
  }

  list(text: string): string[] {
    if (text === "") return this.#excerpt(LINES_AROUND);
    const { fileName, line } = this.#readPlace(text), file = this.target.sources.find(fileName);
    if (!file) throw new InputError(`The run has loaded no file "${fileName}"`);
    return excerpt({ file, line }, LINES_AROUND);
  }

  async print(expression: string): Promise<string[]> {
    if (expression === "") throw new InputError("Missing expression: write print EXPRESSION");
    return [await evaluate(this.target.connection, expression, this.#frames[this.#frameIndex])];
  }

  locals(): Promise<string[]> {
    return listLocals(this.target.connection, this.#frame());
  }

  /** `choice` is a number of lines, `all`, or a text that the lines must hold. */
  async view(name: string, choice: string): Promise<string[]> {
    const isCount = /^\d+$/.test(choice);
    const most = isCount ? Number(choice) : choice === "all" ? undefined : LINES_OF_A_VIEW;
    const text = isCount || choice === "all" ? "" : choice;
    const answer = await this.target.ask((debuggee, { name, text, most }) => {
      const lines = debuggee.views[name]?.().filter((line) => line.includes(text));
      return {
        names: Object.keys(debuggee.views),
        count: lines?.length,
        lines: lines?.slice(0, most),
      };
    }, { name, text, most });
    if (!answer) {
      throw new InputError("The simulation has not begun: the run is reading its inputs");
    }
    const { names, count = 0, lines } = answer;
    if (!lines) throw new InputError(`This run has no ${name}: it shows ${names.join(", ")}`);
    if (count === 0) return ["None."];
    return count > lines.length ? [...lines, `and ${count - lines.length} more`] : lines;
  }

  #frame(): CallFrame {
    const frame = this.#frames[this.#frameIndex];
    if (frame) return frame;
    throw new InputError(`No event is under way: use "event", or "break" and then "continue"`);
  }

  #describeFrame({ functionName, location }: CallFrame): string {
    const place = formatLine(this.target.sources.lineAt(location));
    return `${functionName || "(anonymous)"} at ${place}`;
  }

  #excerpt(linesAround: number): string[] {
    const place = this.target.sources.lineAt(this.#frame().location);
    return place ? excerpt(place, linesAround) : [];
  }

  /** `FILE:LINE`, or a line of the selected frame's file. */
  #readPlace(text: string): { fileName: string; line: number } {
    const [, named, line] = /^(?:(.+):)?([1-9]\d*)$/.exec(text) ?? [];
    const frame = this.#frames[this.#frameIndex];
    const fileName = named ?? (frame && this.target.sources.lineAt(frame.location)?.file.name);
    if (line && fileName) return { fileName, line: Number(line) };
    throw new InputError(`Cannot read "${text}" as a place: write FILE:LINE, such as mine.ts:12`);
  }
}

function excerpt({ file, line }: SourceLine, linesAround: number): string[] {
  const first = Math.max(1, line - linesAround);
  return file.lines.slice(first - 1, line + linesAround).map((text, index) =>
    `${first + index === line ? ">" : " "} ${String(first + index).padStart(4)}  ${text}`
  );
}
