import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { groupCrashes } from "../../../lib/inspect/crashes/groups.ts";
import { formatTree } from "../../../lib/inspect/stacks/format.ts";
import { StackFileReader } from "../../../lib/inspect/stacks/stack_file.ts";
import { mergeStacks } from "../../../lib/inspect/stacks/tree.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { pathsIn } from "./scene.ts";

/** Each thread is its frames from the outermost, as `MODULE:NAME`, or `MODULE:` for no name. */
function process(rank, ...threads) {
  const site = (frame) => {
    const [module, name] = frame.split(":");
    const code = { module: `/lib/${module}`, stamp: "1-1", offset: 16 + rank, functionStart: 16 };
    return { code, calls: name ? [{ name }] : [] };
  };
  return {
    host: `n${rank >> 2}`,
    pid: 100 + rank,
    rank,
    job: "7",
    program: "app",
    threads: threads.map((frames, index) => ({
      id: 100 + rank + 1000 * index,
      name: "app",
      state: "running",
      isWhole: true,
      sites: frames.split(" ").map(site).reverse(),
    })),
  };
}

const START = "app: libc.so.6:__libc_start_main app:main";
const folded = (frames) =>
  pathsIn(mergeStacks([process(0, `${START} ${frames}`)]))[0].replace("0: app > main > ", "");

Deno.test("the insides of a library fold into the call that entered it", () => {
  const cases = {
    "libmpi.so.40:PMPI_Recv mca_pml_ob1.so: libvendor.so:spin libc.so.6:poll": "MPI_Recv",
    "libmpi_mpifh.so.40:pmpi_comm_split_ libmpi.so.40: libucp.so.0:ucp_worker_progress":
      "MPI_Comm_split",
    "libmpi_mpifh.so.40:MPI_Barrier_f08 libmpi.so.40:": "MPI_Barrier",
    "libmpichfort.so.12:mpi_wait_f08_ libmpich.so.12:": "MPI_Wait",
    "libmpi.so.40: libopen-pal.so.40:opal_progress": "(in libmpi.so.40)",
    "app:MPI_Bcast app:MPIR_Bcast_impl libc.so.6:sched_yield": "MPI_Bcast",
    "app:mpi_setup_ libc.so.6:__GI___poll": "mpi_setup_ > poll",
    "libmpi.so.40:MPI_Reduce libmpi.so.40: app:my_sum": "MPI_Reduce > my_sum",
    "libc.so.6:qsort libc.so.6: libmine.so:compare": "qsort > compare",
    "libcuda.so.1: libmesh.so:refine": "libcuda.so.1(+0x10) > refine",
  };
  for (const [frames, expected] of Object.entries(cases)) assertEquals(folded(frames), expected);
});

Deno.test("each frame stands once with its ranks, the odd ones first", () => {
  const progress = "libc.so.6:clone3 libc.so.6:start_thread libucs.so.0: libc.so.6:epoll_wait";
  const processes = [7, 6, 5, 4, 3, 2, 1, 0].map((rank) => {
    const call = { 5: "app:", 2: "app:halo libmpi.so:MPI_Recv", 3: "app:halo libmpi.so:MPI_Send" };
    return process(rank, `${START} ${call[rank] ?? "libmpi.so:MPI_Barrier"}`, progress);
  });
  assertEquals(formatTree(mergeStacks(processes)).split("\n"), [
    "Stacks of 8 processes on n[0-1]:",
    "app  [8: ranks 0-7]",
    "main  [8: ranks 0-7]",
    "├─ app(+0x10)  [rank 5, pid 105 on n1]",
    "├─ halo  [2: ranks 2-3]",
    "│  ├─ MPI_Recv  [rank 2, pid 102 on n0]",
    "│  └─ MPI_Send  [rank 3, pid 103 on n0]",
    "└─ MPI_Barrier  [5: ranks 0-1,4,6-7]",
    "",
  ]);
});

Deno.test("a process counts once for its threads, and jobs are kept apart", () => {
  const worker = "libc.so.6:start_thread app:work";
  const processes = [process(0, START, worker, worker), { ...process(0, START), job: "8" }];
  const tree = mergeStacks(processes);
  assertEquals(pathsIn(tree), [
    "0: app, job 7 > main",
    "0: app, job 7 > work",
    "0: app, job 8 > main",
  ]);
  assertEquals(tree.programs[0].children.map(({ count }) => count), [1, 1]);
});

Deno.test("a name cannot steer the terminal", () => {
  const text = formatTree(mergeStacks([process(0, "app:\x1b[2J")]));
  assertEquals(text.split("\n")[2], "\\u001b[2J  [rank 0, pid 100 on n0]");
});

const SAMPLE = Deno.readTextFileSync(inProject("fixtures/diagnostics/format-1.stacks"));
const read = (text) => new StackFileReader().read(text, "f");

Deno.test("a stack file of format 1 is read whole", () => {
  const { threads, ...facts } = read(SAMPLE);
  assertEquals(facts, {
    host: "n7",
    pid: 5120,
    rank: 2,
    job: "8841",
    program: "solver",
    request: 1798894501102551,
  });
  assertEquals(
    threads.map(({ id, name, state, isWhole, sites }) => [id, name, state, isWhole, sites.length]),
    [[5120, "solver", "running", true, 6], [5131, "log writer", "waiting", false, 3], [
      5132,
      "solver",
      "unanswered",
      false,
      0,
    ]],
  );
  assertEquals(threads[1].sites[2], {
    code: {
      module: "/home/ada/my run/solver",
      stamp: "19176-1798894495",
      offset: 0x1511,
      functionStart: 0x14e0,
    },
    isProbable: true,
    calls: [],
  });
  assertEquals(read(SAMPLE.replaceAll("\n", "\r\n")), read(SAMPLE));
});

Deno.test("a stack file that is foreign, later, cut off or damaged is refused", () => {
  assertThrows(() => read("hello\n"), InputError, "not a stack file");
  assertThrows(() => read(SAMPLE.replace("format 1", "format 2")), InputError, "later format");
  assertThrows(() => read(SAMPLE.slice(0, -9)), InputError, "cut off");
  assertThrows(() => read(SAMPLE.replace("0xee017 from", "0xee")), InputError, "f:10: ");
});

Deno.test("crashes merges the answers to the latest request, and names the other files", async () => {
  using folder = new TemporaryFolder();
  folder.write("show-stacks", "");
  folder.write("a.stacks", SAMPLE);
  folder.write("b.stacks", SAMPLE.replace("rank: 2", "rank: 3"));
  folder.write("cut.stacks", SAMPLE.slice(0, 200));
  folder.write(
    "old.stacks",
    SAMPLE.replace("rank: 2", "rank: 4").replace("request: 17", "request: 16"),
  );
  const { stacks, skipped } = await groupCrashes([folder.path]);
  assertEquals([stacks.programs[0].ranks, stacks.timeSeconds], ["2-3", 1798894501.102551]);
  assertEquals(skipped, [
    { file: folder.file("cut.stacks"), reason: "This stack file is cut off" },
    { file: folder.file("old.stacks"), reason: "answers an earlier request" },
  ]);
});
