import { assertEquals } from "@std/assert";
import { groupCrashes } from "../../../lib/inspect/crashes/groups.ts";
import { inProject } from "../../support/prony.ts";

const FOLDER = inProject("fixtures/crash-logs");

/** The count, signal, hosts, ranks and top frame that each log states. */
const SAMPLES = {
  "gfortran": [1, 11, ["cn021"], [4], "__tide_MOD_advect at /opt/ocean/tide.f90:214"],
  "glibc-one-line": [1, 6, ["cn030"], [6], undefined],
  "intel-fortran": [1, 11, [], [], "tide_mp_advect_ at tide.f90:214"],
  "mpich": [1, 11, ["cn007"], [], undefined],
  "open-mpi": [2, 11, ["cn004", "cn005"], [2], "swap_halo in ./wave"],
  "psm2-unlabelled-ranks": [4, 11, [], [], "./wave(+0x5dea)"],
  "python": [1, 11, [], [], "string_at at /usr/lib/python3.11/ctypes/__init__.py:519"],
  "ucx": [2, 11, ["cn012", "cn013"], [3, 9], "swap_halo at /opt/wave/src/halo.c:88"],
};

for (const [name, expected] of Object.entries(SAMPLES)) {
  Deno.test(`the sample log ${name} gives one group`, async () => {
    const { groups, skipped } = await groupCrashes([`${FOLDER}/${name}.log`]);
    const facts = groups.map((it) => [it.count, it.signal, it.hosts, it.ranks, it.frames[0]]);
    assertEquals([facts, skipped], [[expected], []]);
  });
}

Deno.test("the logs of different jobs add up", async () => {
  const { groups } = await groupCrashes([FOLDER]);
  assertEquals(groups.reduce((sum, { count }) => sum + count, 0), 13);
});
