/** Sorts the lines of a log by the ranks that a launcher wrote before them. */

/** `srun --label`, which labels whole lines. */
const SLURM_LABEL = /^ *(\d+):(?: |$)/;
/** `--tag-output`, to which Open MPI 5 may add the host and the pid. */
const OPEN_MPI_LABEL = /\[[^\][\s]{1,200},(\d+)\](?:\[[^\][\s]{1,200}\])?<std(?:err|out)>:/;
/** `-prepend-rank`. */
const HYDRA_LABEL = /\[(\d+)\](?: |(?<=^\[\d+\])$)/;
const HYDRA_START = /^\[\d+\](?: |$)/;
/** It starts each of mpirun's own messages, even in the midst of a rank's line. */
const MPIRUN_RULE = /(?<=[^-])-{74}$/;
const LONGEST_PIECE = 16_384;

export class Labels {
  /** The start of a line that a rank has yet to finish. */
  readonly #pieces = new Map<number, string>();
  /** Open MPI writes a space after its label only since version 5. These ranks have none. */
  readonly #unspaced = new Set<number>();
  #lastRank: number | undefined;

  constructor(readonly take: (rank: number | undefined, line: string) => void) {}

  read(whole: string): void {
    if (!whole.includes("\r")) return this.#read(whole, undefined);
    // A progress bar returns to the start of its line, and gets no new label there.
    const [first = "", ...others] = whole.replace(/\r+$/, "").split("\r");
    this.#read(first, undefined);
    for (const line of others) this.#read(line, this.#lastRank);
  }

  #read(line: string, unlabelledRank: number | undefined): void {
    if (line.includes("]<std")) return this.#split(line, OPEN_MPI_LABEL);
    if (line.startsWith("[") && HYDRA_START.test(line)) return this.#split(line, HYDRA_LABEL);
    const label = SLURM_LABEL.exec(line);
    this.#lastRank = label ? Number(label[1]) : unlabelledRank;
    this.take(this.#lastRank, label ? line.slice(label[0].length) : line);
  }

  end(): void {
    for (const [rank, piece] of this.#pieces) this.take(rank, piece);
  }

  /** Both MPIs label what they read at once, so a line that is written in pieces has many labels. */
  #split(line: string, label: RegExp): void {
    const [before = "", ...parts] = line.split(label);
    if (parts.length === 0) return this.take(undefined, before);
    for (let index = 0; index < parts.length; index += 2) {
      const rank = this.#lastRank = Number(parts[index]), piece = parts[index + 1]!;
      if (label === HYDRA_LABEL || /^\S/.test(piece)) this.#unspaced.add(rank);
      const text = (this.#pieces.get(rank) ?? "") + piece.slice(this.#unspaced.has(rank) ? 0 : 1);
      this.#pieces.delete(rank);
      if (index + 2 === parts.length && !MPIRUN_RULE.test(piece)) this.take(rank, text);
      else this.#pieces.set(rank, text.replace(MPIRUN_RULE, "").slice(-LONGEST_PIECE));
    }
  }
}
