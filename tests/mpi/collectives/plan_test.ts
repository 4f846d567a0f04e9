import { assertEquals, assertStringIncludes } from "@std/assert";
import { ActionKind } from "../../../lib/mpi/action.ts";
import { type Call, planAll, spell } from "./rehearsal.ts";

function spelt(names: Record<string, string>, call: Call): string[] {
  return planAll(names, call).map(spell);
}

Deno.test("the default bcast goes down a binomial tree from the root, farthest child first", () => {
  // Ranks 3, 4, 0, 1, 2 are at positions 0 to 4.
  assertEquals(spelt({}, { kind: ActionKind.Bcast, rankCount: 5, root: 3, count: 10 }), [
    "recv 3, send 1:10",
    "recv 0",
    "recv 3",
    "send 2:10, send 0:10, send 4:10",
    "recv 3",
  ]);
});

Deno.test("the default barrier meets at rank 0", () => {
  assertEquals(spelt({}, { kind: ActionKind.Barrier, rankCount: 3, count: 0 }), [
    "irecv 1, irecv 2, waitall, isend 1:0, isend 2:0, waitall",
    "send 0:0, recv 0",
    "send 0:0, recv 0",
  ]);
});

Deno.test("a scan hears from below, tells those above, and waits in that order", () => {
  const call = { kind: ActionKind.Scan, rankCount: 4, count: 2, elementBytes: 8 };
  assertEquals(spelt({}, call)[2], "irecv 0, irecv 1, isend 3:16, wait in order");
});

Deno.test("Bruck's alltoall sends the blocks whose distance has each bit", () => {
  // Among 0..5, bit 1 is in 1, 3, 5; bit 2 in 2, 3; bit 4 in 4, 5.
  const plans = spelt({ alltoall: "bruck" }, {
    kind: ActionKind.Alltoall,
    rankCount: 6,
    count: 10,
  });
  assertEquals(plans[0], "to 1:30 from 5, to 2:20 from 4, to 4:20 from 2");
});

Deno.test("rab_rdb folds the odd rank out, and leaves the remainder in the last block", () => {
  // Ranks 1, 2, 3, 4 stay. 11 elements make blocks of 2, 2, 2, 5; rank 4 keeps 7, then 5.
  const plans = spelt({ allreduce: "rab_rdb" }, {
    kind: ActionKind.Allreduce,
    rankCount: 5,
    count: 11,
  });
  assertEquals(plans[0], "send 1:11, recv 1");
  assertEquals(
    plans[1],
    "recv 0, to 2:7 from 2, to 3:2 from 3, to 3:2 from 3, to 2:4 from 2, send 0:11",
  );
  assertEquals(plans[4], "to 3:4 from 3, to 2:2 from 2, to 2:5 from 2, to 3:7 from 3");
});

Deno.test("lr passes equal blocks round, then reduces what is left with the chosen algorithms", () => {
  // 7 elements on 2 ranks: two rounds of 3, and 1 left over.
  const names = { allreduce: "lr", reduce: "binomial" };
  assertEquals(spelt(names, { kind: ActionKind.Allreduce, rankCount: 2, count: 7 }), [
    "to 1:3 from 1, to 1:3 from 1, recv 1, send 1:1",
    "to 0:3 from 0, to 0:3 from 0, send 0:1, recv 0",
  ]);
});

Deno.test("recursive doubling passes the short group's data to the rank with no partner", () => {
  const call = { kind: ActionKind.Allgather, rankCount: 3, count: 10 };
  assertEquals(spelt({ allgather: "rdb" }, call), [
    "to 1:10 from 1, to 2:20 from 2, send 1:10",
    "to 0:10 from 0, recv 0",
    "to 0:10 from 0",
  ]);
});

Deno.test("an uneven reducescatter sends all blocks but those of the sender's group", () => {
  assertEquals(spelt({}, { kind: ActionKind.ReduceScatter, rankCount: 3, count: [1, 2, 4] }), [
    "to 1:6 from 1, to 2:4 from 2, send 1:3",
    "to 0:5 from 0, recv 0",
    "to 0:3 from 0",
  ]);
});

Deno.test("scatter_LR_allgather skips empty chunks in the tree but not in the ring", () => {
  // 5 bytes make chunks of 2, 2, 1, 0.
  const call = { kind: ActionKind.Bcast, rankCount: 4, count: 5 };
  const plans = spelt({ bcast: "scatter_LR_allgather" }, call);
  assertEquals(plans[0], "send 2:1, send 1:2, to 1:2 from 3, to 1:0 from 3, to 1:1 from 3");
  assertEquals(plans[3], "to 0:0 from 2, to 0:1 from 2, to 0:2 from 2");
});

Deno.test("the tree in base 4 serves three children at once, the far ones first", () => {
  const call = { kind: ActionKind.Bcast, rankCount: 7, count: 1 };
  const plans = spelt({ bcast: "mvapich2_knomial_intra_node" }, call);
  assertEquals(plans[0], "isend 4:1, waitall, isend 1:1, isend 2:1, isend 3:1, waitall");
  assertEquals(plans[4], "recv 0, isend 5:1, isend 6:1, waitall");
  assertEquals(plans[6], "recv 4");
});

Deno.test("mvapich2_scatter_dest sends a lone rank's block to itself", () => {
  const call = { kind: ActionKind.Alltoall, rankCount: 1, count: 9 };
  assertEquals(spelt({ alltoall: "mvapich2_scatter_dest" }, call), ["irecv 0, isend 0:9, waitall"]);
});

Deno.test("sizes beyond 32 bits stay whole", () => {
  const call = { kind: ActionKind.Bcast, rankCount: 2, count: 3e9, elementBytes: 8 };
  assertEquals(spelt({}, call)[0], "send 1:24000000000");
});

Deno.test("the default alltoall changes algorithm at Open MPI's limits", () => {
  for (
    const [rankCount, count, alltoall] of [
      [16, 3, "basic_linear"],
      [16, 4, "bruck"],
      [31, 511, "bruck"],
      [31, 512, "basic_linear"],
      [64, 262143, "basic_linear"],
      [64, 262144, "pair"],
      [256, 1023, "bruck"],
      [256, 32768, "pair"],
    ] as const
  ) {
    const call = { kind: ActionKind.Alltoall, rankCount, count };
    assertEquals(spelt({}, call), spelt({ alltoall }, call), `${rankCount} ranks, ${count} bytes`);
  }
});

Deno.test("an algorithm that stands in for another is named in one warning", () => {
  for (
    const [collective, asked, named, standIn, call] of [
      ["alltoall", "pair", "pair", "ring", { kind: ActionKind.Alltoall, rankCount: 6, count: 8 }],
      ["reduce", "mpich", "scatter_gather", "binomial", {
        kind: ActionKind.Reduce,
        rankCount: 4,
        count: 4096,
      }],
      ["bcast", "ompi", "ompi_split_bintree", "NTSB", {
        kind: ActionKind.Bcast,
        rankCount: 256,
        count: 16384,
      }],
    ] as const
  ) {
    const warnings: string[] = [];
    const plans = planAll({ [collective]: asked }, call, (message) => warnings.push(message));
    assertEquals(plans, planAll({ [collective]: standIn }, call));
    assertEquals(warnings.length, 1);
    assertStringIncludes(warnings[0]!, `"${named}"`);
    assertStringIncludes(warnings[0]!, `"${standIn}" stands in`);
  }
});
