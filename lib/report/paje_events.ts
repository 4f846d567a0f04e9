/** The syntax of a Paje file: its header defines events, and each later line is one of them. */

import { InputError, numberIn } from "../base/mod.ts";
import { streamInput } from "../base/io/mod.ts";

const CHUNK_BYTES = 1 << 20;

interface Definition {
  readonly name: string;
  readonly positions: Map<string, number>;
}

/** The line being read. */
export class PajeEvent {
  line = 0;
  words: readonly string[] = [];
  definition: Definition = { name: "", positions: new Map() };

  constructor(private readonly file: string) {}

  optional(field: string): string | undefined {
    const position = this.definition.positions.get(field);
    return position === undefined ? undefined : this.words[position];
  }

  text(field: string): string {
    const text = this.optional(field);
    if (text !== undefined) return text;
    throw this.fault(`The header gives ${this.definition.name} no field "${field}": add it there`);
  }

  get date(): number {
    const date = numberIn(this.text("Time"));
    if (!Number.isNaN(date)) return date;
    throw this.fault(`Cannot use "${this.text("Time")}" as a date: write seconds, such as 1.5`);
  }

  fault(causeAndFix: string): InputError {
    return new InputError(causeAndFix, { file: this.file, line: this.line });
  }
}

const NOT_PAJE = "This is not a Paje timeline, which begins with %EventDef: " +
  'write one with "prony replay --paje FILE"';

/** Shows `visit` each event. Says whether the file is marked as partial, or ends in mid-line. */
export function readPajeEvents(path: string, visit: (event: PajeEvent) => void): boolean {
  const definitions = new Map<string, Definition>(), event = new PajeEvent(path);
  let defined: Definition | undefined, isPartial = false;
  forEachLine(path, (rawLine, isUnended) => {
    event.line++;
    const line = rawLine.trim();
    if (line.startsWith("# Partial")) isPartial = true;
    if (line === "" || line.startsWith("#")) return;
    if (line.startsWith("%")) {
      const [first = "", name = "", number = ""] = wordsOf(line.slice(1));
      if (first === "EventDef") definitions.set(number, defined = { name, positions: new Map() });
      else if (first === "EndEventDef") defined = undefined;
      else defined?.positions.set(first, defined.positions.size + 1);
      return;
    }
    if (definitions.size === 0) throw event.fault(NOT_PAJE);
    const words = wordsOf(line), definition = definitions.get(words[0] ?? "");
    if (definition !== undefined && words.length > definition.positions.size) {
      event.words = words;
      event.definition = definition;
      return visit(event);
    }
    if (isUnended) return void (isPartial = true);
    throw event.fault(
      definition === undefined
        ? `The header defines no event "${words[0]}": remove this line`
        : `${definition.name} needs ${[...definition.positions.keys()].join(", ")}: complete it`,
    );
  });
  if (definitions.size === 0) throw new InputError(NOT_PAJE, { file: path });
  return isPartial;
}

function wordsOf(line: string): string[] {
  if (!line.includes('"')) return line.match(/\S+/g) ?? [];
  return [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
}

function forEachLine(path: string, visit: (line: string, isUnended: boolean) => void): void {
  streamInput(path, "timeline", (read) => {
    const decoder = new TextDecoder(), chunk = new Uint8Array(CHUNK_BYTES);
    let rest = "";
    for (let count; (count = read(chunk)) > 0;) {
      const lines = (rest + decoder.decode(chunk.subarray(0, count), { stream: true })).split("\n");
      rest = lines.pop()!;
      for (const line of lines) visit(line, false);
      if (rest.length > CHUNK_BYTES) throw new InputError(NOT_PAJE, { file: path });
    }
    visit(rest, true);
  });
}
