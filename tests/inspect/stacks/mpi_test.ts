import { assert, assertEquals, assertMatch } from "@std/assert";
import { testWithEachMpi } from "../../support/mpi.ts";
import { type Running, waitUntil } from "../../support/process.ts";
import { BINARY } from "../../support/prony.ts";
import { frameAt, pathsIn, source, StackScene } from "./scene.ts";

const inC = (name: string, text: string) => frameAt(name, "deadlock.c", text);

/** A launcher that is killed outright leaves its ranks spinning. */
function endedGently(job: Running): AsyncDisposable {
  return {
    async [Symbol.asyncDispose]() {
      job.kill("SIGTERM");
      await job.finished;
    },
  };
}

testWithEachMpi("a hung job shows its ranks' lines, on request too, and lives on", async (mpi) => {
  using scene = new StackScene();
  const program = await mpi.build(scene, source("deadlock.c"));
  const job = mpi.start(4, ["nice", BINARY, "exec", "--crash-dir", "out", program], scene.options);
  await using _ = endedGently(job);
  await job.waitFor(/(is ready.*){4}/s);
  const expected = [
    `0: deadlock > ${inC("main", "sleep(1)")} > sleep`,
    `1: deadlock > ${inC("main", "stuck();")} > ${inC("stuck", "MPI_Recv")} > MPI_Recv`,
    `2-3: deadlock > ${inC("main", "MPI_Barrier")} > MPI_Barrier`,
  ];
  await waitUntil(async () => (await scene.paths()).join().includes("2-3: "));
  assertEquals(await scene.paths(), expected);

  const { runs } = await scene.json("ps");
  assertEquals(
    runs.map(({ rank, command }) => `${rank} ${command}`),
    [0, 1, 2, 3].map((rank) => `${rank} exec deadlock`),
  );
  assertMatch(
    (await scene.prony("stack", `${runs[1].pid}`)).stdout,
    /MPI_Recv .*\n +#\d+ stuck at /,
  );

  scene.write("out/show-stacks", "");
  await waitUntil(() => scene.list("out").filter((name) => name.endsWith(".stacks")).length === 4);
  const { stacks, skipped } = await scene.json("crashes", "out");
  assertEquals([pathsIn(stacks), skipped], [expected, []]);

  scene.write("done", "");
  const { status, stderr } = await job.finished;
  assertEquals(status, 0, stderr);
}, ["addr2line"]);

testWithEachMpi("the calls of a Fortran program have their usual names", async (mpi) => {
  using scene = new StackScene();
  const program = await mpi.build(scene, source("deadlock.f90"));
  await using _ = endedGently(mpi.start(2, ["nice", BINARY, "exec", program], scene.options));
  let paths: string[] = [];
  await waitUntil(async () => {
    const { stdout } = await scene.prony("stack", "--all", "--json");
    paths = stdout ? pathsIn(JSON.parse(stdout)) : [];
    return paths.length === 2 && !/MPI_Init|unknown/.test(paths.join()) &&
      paths.every((path) => path.includes("MPI_"));
  });
  assert(/^0: .* at deadlock\.f90:7 > MPI_Barrier$/.test(paths[0]!), paths[0]);
  assert(/^1: .* at deadlock\.f90:6 > MPI_Recv$/.test(paths[1]!), paths[1]);
}, ["addr2line", "gfortran"]);
