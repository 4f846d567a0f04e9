/** The places from which a recorded program called MPI. */

import type { Place, Warn } from "../../base/mod.ts";
import { statusOf, unlessItFails } from "../../base/io/mod.ts";
import type { Line } from "./line.ts";

const OFFSETS_PER_CALL = 10_000;

/** One build of a program or library. */
interface Build {
  readonly path: string;
  /** Its size and date. */
  readonly stamp: string;
  /** By offset. Those in `unasked` have yet to be looked up. */
  readonly places: Map<number, Place>;
  readonly unasked: Set<number>;
  hasWarned: boolean;
}

type Site = Place | { readonly build: Build; readonly offset: number };

export class Sites {
  /** By rank, and then by the rank's own number. */
  readonly #numbered: Site[][];
  /** Most ranks have the same sites, which are kept once. */
  readonly #bySpelling = new Map<string, Site>();
  readonly #builds = new Map<string, Build>();

  constructor(rankCount: number, private readonly warn: Warn) {
    this.#numbered = Array.from({ length: rankCount }, () => []);
  }

  /** Takes in the rest of a `source` line. */
  defineSource(rank: number, site: number, line: Line): void {
    const place = { line: line.whole("line", 1), file: line.text() };
    this.#numbered[rank]![site] = this.#bySpelling.getOrInsert(JSON.stringify(place), place);
  }

  /** Takes in the rest of a `code` line. */
  defineCode(rank: number, site: number, line: Line): void {
    const offset = line.whole("offset"), stamp = `${line.whole("size")} ${line.whole("date")}`;
    const path = line.text(), key = `${stamp} ${path}`;
    this.#numbered[rank]![site] = this.#bySpelling.getOrInsertComputed(`${offset} ${key}`, () => {
      const build = this.#builds.getOrInsertComputed(
        key,
        () => ({ path, stamp, places: new Map(), unasked: new Set(), hasWarned: false }),
      );
      build.unasked.add(offset);
      return { build, offset };
    });
  }

  /** The line of the program's source, if that can be known. */
  placeOf(rank: number, number: number): Place | undefined {
    const site = this.#numbered[rank]![number];
    if (site === undefined || "file" in site) return site;
    const { build, offset } = site;
    const obstacle = build.unasked.has(offset) ? lookUp(build) : undefined;
    const place = build.places.get(offset);
    if (place !== undefined || build.hasWarned) return place;
    build.hasWarned = true;
    const reason = obstacle ?? "it was compiled without -g";
    this.warn(`Its calls are named by the recording's lines, since ${reason}`, {
      file: build.path,
    });
  }
}

/** Asks addr2line for all that is unasked. Returns what has kept it from that, if anything has. */
function lookUp({ path, stamp, places, unasked }: Build): string | undefined {
  const offsets = [...unasked];
  unasked.clear();
  const status = path.startsWith("/") ? statusOf(path) : undefined;
  if (!status?.isFile || `${status.size} ${Math.floor(Number(status.mtime) / 1000)}` !== stamp) {
    return "the file has changed or gone";
  }
  while (offsets.length > 0) {
    const asked = offsets.splice(0, OFFSETS_PER_CALL);
    const args = ["-e", path, ...asked.map((offset) => offset.toString(16))];
    // With this variable, addr2line would ask a server for missing symbols.
    const command = new Deno.Command("addr2line", { args, env: { DEBUGINFOD_URLS: "" } });
    const output = unlessItFails(() => command.outputSync().stdout);
    if (output === undefined) return "addr2line, of binutils, is not installed";
    new TextDecoder().decode(output).split("\n").forEach((answer, index) => {
      const [, file, line] = /^(.*):([1-9]\d*)/.exec(answer) ?? [];
      if (file !== undefined) places.set(asked[index]!, { file, line: Number(line) });
    });
  }
}
