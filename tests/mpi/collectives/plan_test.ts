import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { ActionKind } from "../../../lib/mpi/action.ts";
import { Group } from "../../../lib/mpi/group.ts";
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
      [65, 262144, "ring"],
      [256, 1023, "bruck"],
      [256, 32768, "pair"],
    ] as const
  ) {
    const call = { kind: ActionKind.Alltoall, rankCount, count };
    assertEquals(spelt({}, call), spelt({ alltoall }, call), `${rankCount} ranks, ${count} bytes`);
  }
});

Deno.test("pair is refused on a number of ranks that is no power of 2", () => {
  assertThrows(
    () => planAll({ alltoall: "pair" }, { kind: ActionKind.Alltoall, rankCount: 6, count: 8 }),
    InputError,
    'alltoall algorithm "pair" on 6 ranks: it needs a power of 2',
  );
});

Deno.test("the selectors run the algorithm that they pick", () => {
  const apart = undefined, paired = [0, 0, 1, 1];
  for (
    const [collective, selector, picked, kind, rankCount, count, hosts] of [
      ["reduce", "mpich", "binomial", ActionKind.Reduce, 4, 2047, apart],
      ["reduce", "mpich", "scatter_gather", ActionKind.Reduce, 4, 2048, apart],
      ["reduce", "mpich", "mvapich2_two_level", ActionKind.Reduce, 4, 2048, paired],
      ["allreduce", "mpich", "rdb", ActionKind.Allreduce, 4, 2048, apart],
      ["allreduce", "mpich", "rab_rdb", ActionKind.Allreduce, 4, 2049, apart],
      ["allreduce", "mpich", "mvapich2_two_level", ActionKind.Allreduce, 4, 2049, paired],
      ["bcast", "mpich", "binomial_tree", ActionKind.Bcast, 10, 12287, apart],
      ["bcast", "mpich", "scatter_rdb_allgather", ActionKind.Bcast, 10, 12288, apart],
      ["bcast", "mpich", "scatter_LR_allgather", ActionKind.Bcast, 10, 524288, apart],
      ["bcast", "mpich", "SMP_binomial", ActionKind.Bcast, 4, 8, paired],
      ["bcast", "ompi", "ompi_split_bintree", ActionKind.Bcast, 256, 16384, apart],
    ] as const
  ) {
    const call = { kind, rankCount, count, hosts, root: 1 };
    assertEquals(spelt({ [collective]: selector }, call), spelt({ [collective]: picked }, call));
  }
});

Deno.test("scatter_gather lets a root that was folded out take over from rank 0", () => {
  // Ranks 0 and 2 stay, and 11 elements make blocks of 5 and 6.
  const call = { kind: ActionKind.Reduce, rankCount: 3, root: 1, count: 11 };
  assertEquals(spelt({ reduce: "scatter_gather" }, call), [
    "recv 1, to 2:6 from 2, send 1:5",
    "send 0:11, recv 0, recv 2",
    "to 0:5 from 0, send 1:6",
  ]);
});

Deno.test("in a group, the leader of a host is its member with the lowest rank in the application", () => {
  // Members 0 and 2 are ranks 4 and 3, on host 1. Member 1 is alone on host 0.
  const group = new Group(1, Int32Array.of(4, 1, 3));
  const call = { kind: ActionKind.Reduce, rankCount: 3, count: 8, hosts: [0, 0, 0, 1, 1], group };
  assertEquals(spelt({ reduce: "mpich" }, call), [
    "send 2:8, recv 2",
    "send 2:8",
    "recv 0, recv 1, send 0:8",
  ]);
});
