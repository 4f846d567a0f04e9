/** Reads what `lib/diagnostics/sampler/stack_file.c` writes: the stack file, format 1. */

import { InputError } from "../../base/mod.ts";
import { moduleName, type ProcessStacks, rankIn, type Site, type Thread } from "./stacks.ts";

const SIGNATURE_START = "prony stacks, format ";
const FACT = /^(\w+): (.*)$/s;
const THREAD = /^thread (\d+) (\w+) (whole|cut) (.*)$/s;
const SITE = /^ {2}(probably )?(0x[\da-f]{1,16}) from (0x[\da-f]{1,16}) file (\d+-\d+) (.+)$/s;

export interface StackFile extends ProcessStacks {
  /** The date of the request file that it answers, in microseconds since 1970, or 0. */
  readonly request: number;
}

/** The files of one reader share their sites. */
export class StackFileReader {
  readonly #sites = new Map<string, Site>();

  /** Throws an `InputError` for a text that is foreign, cut off or of a later format. */
  read(text: string, file: string): StackFile {
    const lines = text.trimEnd().split(/\r?\n/);
    const refuse = (cause: string, line?: number) => new InputError(cause, { file, line });
    if (!text.startsWith(SIGNATURE_START)) throw refuse("This is not a stack file");
    if (lines.pop() !== "end") throw refuse("This stack file is cut off");
    if (lines[0] !== `${SIGNATURE_START}1`) {
      throw refuse("This stack file has a later format: read it with a later prony");
    }
    const facts = new Map<string, string>(), threads: Thread[] = [];
    for (let index = 1; index < lines.length; index++) {
      const line = lines[index]!, site = threads.length > 0 && this.#siteIn(line);
      let parts: RegExpExecArray | null;
      if (site) threads.at(-1)!.sites.push(site);
      else if ((parts = FACT.exec(line))) facts.set(parts[1]!, parts[2]!);
      else if ((parts = THREAD.exec(line))) {
        const [, id, state = "", extent, name = ""] = parts;
        threads.push({ id: Number(id), name, state, isWhole: extent === "whole", sites: [] });
      } else throw refuse("This line is neither a fact, a thread nor a frame", index + 1);
    }
    return {
      host: facts.get("host") ?? "?",
      pid: Number(facts.get("pid")),
      rank: rankIn(facts.get("rank")),
      job: facts.get("job"),
      program: moduleName(facts.get("program") ?? "?"),
      request: Number(facts.get("request")) || 0,
      threads,
    };
  }

  #siteIn(line: string): Site | undefined {
    if (line[0] !== " ") return undefined;
    const known = this.#sites.get(line), parts = known ? null : SITE.exec(line);
    if (!parts) return known;
    const [, probably, offset, start, stamp = "", module = ""] = parts;
    const code = { module, stamp, offset: Number(offset), functionStart: Number(start) };
    const site = { code, isProbable: probably !== undefined, calls: [] };
    this.#sites.set(line, site);
    return site;
  }
}
