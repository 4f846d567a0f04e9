/** `prony crashes` on the stack files of a large job that hangs, against a limit of one second. */

import { measure, medianOf } from "../measure.ts";
import { checkResult, type Row } from "../row.ts";

const RANKS = 10_000;
const ODD_RANK = 7_001;
const LIMIT_SECONDS = 1;

/** The main thread is 30 frames deep, and at another instruction of MPI's in every rank. */
function stackFile(rank: number): string {
  const frames = (module: string, count: number, offset: number) =>
    Array.from({ length: count }, (_, depth) => {
      const start = 0x10000 * (count - depth) + (offset & ~0xff);
      return `  0x${(start + offset % 0x100).toString(16)} from 0x${
        start.toString(16)
      } file 1-1 ${module}\n`;
    }).join("");
  return `prony stacks, format 1\nhost: n${rank >> 6}\npid: ${1000 + rank % 64}\nrank: ${rank}\n` +
    `program: /absent/solver\nrequest: 1\nthread ${1000 + rank % 64} running whole solver\n` +
    frames("/absent/libucp.so.0", 1, rank) + frames("/absent/libmpi.so.40", 9, rank % 7) +
    frames("/absent/solver", 5, rank === ODD_RANK ? 0x100 : 0x200 + 0x100 * (rank % 4)) +
    frames("/absent/solver", 15, 0) +
    `thread 2000 waiting whole solver\n${frames("/absent/libpmix.so.2", 6, 0)}end\n`;
}

export const STACKS_ROW: Row = {
  name: "stacks",
  run({ prony, runs }) {
    const folder = Deno.makeTempDirSync();
    try {
      for (let rank = 0; rank < RANKS; rank++) {
        Deno.writeTextFileSync(`${folder}/prony-${rank},n${rank >> 6}.stacks`, stackFile(rank));
      }
      const ours = medianOf(runs, () => measure([prony, "crashes", "--json", "."], folder));
      let node = JSON.parse(ours.stdout).stacks.programs[0];
      checkResult("the count of processes", node.count, RANKS, 0);
      while (node.children.length > 0) node = node.children[0];
      checkResult("the first rank", Number(node.ranks), ODD_RANK, 0);
      const ratio = ours.seconds / LIMIT_SECONDS;
      return { ours, referenceName: "one second", ratio, target: { atMost: 1 } };
    } finally {
      Deno.removeSync(folder, { recursive: true });
    }
  },
};
