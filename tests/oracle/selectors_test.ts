import { COLLECTIVE_NAMES, type CollectiveName } from "../../lib/models/settings/keys.ts";
import { assertEquals } from "@std/assert";
import { testWithPeer } from "../support/peers.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { buildProgram, type Call, disagreements } from "./live_collectives.ts";

const GROUPING = ["allreduce", "bcast", "reduce"] as const;
const MPICH_SIZES_BYTES = [8, 2040, 2048, 2056, 12288, 70_000, 524288];

function inBlocks(rankCount: number, width = 1): number[] {
  return Array.from({ length: rankCount }, (_, rank) => Math.floor(rank / width));
}

/** A setting, the host of each rank, and the collectives to call with each size. */
const GRID: [string, number[], readonly CollectiveName[], number[]][] = [
  ["coll-selector:mpich", inBlocks(12, 4), COLLECTIVE_NAMES, [8, 2056, 70_000]],
  ["coll-selector:mpich", inBlocks(7, 7), GROUPING, MPICH_SIZES_BYTES],
  ["coll-selector:mpich", inBlocks(14, 10), GROUPING, MPICH_SIZES_BYTES],
  ["coll-selector:mpich", [0, 1, 2, 0, 1, 2], GROUPING, MPICH_SIZES_BYTES],
  ["coll-selector:mpich", [3, 1, 1, 0, 3, 2, 1, 4, 1], GROUPING, MPICH_SIZES_BYTES],
  ["coll-selector:mpich", inBlocks(11), ["reduce"], MPICH_SIZES_BYTES],
  ["coll-selector:ompi", inBlocks(3), COLLECTIVE_NAMES.slice(5), [8, 600, 70_000]],
  ["coll-selector:ompi", inBlocks(18, 2), COLLECTIVE_NAMES, [8, 600, 70_000]],
  ["coll-selector:ompi", inBlocks(256), ["bcast"], [16384]],
  ["reduce:scatter_gather", inBlocks(6), ["reduce"], [80, 81, 5000, 70_001]],
  ["bcast:ompi_split_bintree", inBlocks(9, 3), ["bcast"], [800, 5001, 400_001]],
  ["bcast:SMP_linear", inBlocks(8, 2), ["bcast"], [800, 30_000]],
  ["allreduce:ompi_ring_segmented", inBlocks(3), ["allreduce"], [1001, 8_000_002]],
];

testWithPeer(
  ["smpicc", "smpirun"],
  "what the selectors pick takes as long as in SimGrid",
  async () => {
    using folder = new TemporaryFolder();
    const program = await buildProgram(folder);
    const random = new Random(1);
    for (const [setting, hosts, names, sizesBytes] of GRID) {
      const calls = names.flatMap((name) =>
        sizesBytes.map((sizeBytes): Call => {
          const elementBytes = sizeBytes % 8 === 0 && random.chance(0.5) ? 8 : 1;
          const root = random.integer(0, hosts.length - 1);
          return { name, count: sizeBytes / elementBytes, elementBytes, root };
        })
      );
      assertEquals(await disagreements(folder, program, hosts, [`smpi/${setting}`], calls), []);
    }
  },
);
