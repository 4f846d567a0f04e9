import { assert, assertEquals, assertMatch } from "@std/assert";
import { groupCrashes } from "../../../lib/inspect/crashes/groups.ts";
import { buildFaulty, WILD_FRAME, withoutCore } from "../../support/faulty.ts";
import { testWithPeer } from "../../support/peers.ts";
import { run } from "../../support/process.ts";
import { TemporaryFolder } from "../../support/prony.ts";

/** Runs each command as a rank, and groups their stderr, mixed line by line as by `srun --label`. */
async function groupRanks(folder: TemporaryFolder, commands: string[][]) {
  const outcomes = await Promise.all(
    commands.map((command) => run(withoutCore(...command), { cwd: folder.path })),
  );
  const lines = outcomes.flatMap(({ stderr }, rank) =>
    stderr.split("\n").map((line, order) => ({ order, text: `${rank}: ${line}\n` }))
  );
  const mixed = lines.sort((a, b) => a.order - b.order).map(({ text }) => text).join("");
  const { groups, skipped } = await groupCrashes([folder.write("job.log", mixed)]);
  assertEquals(skipped, []);
  return groups.toSorted((a, b) => a.ranks[0]! - b.ranks[0]!);
}

testWithPeer(
  ["gcc -fsanitize=address", "addr2line"],
  "AddressSanitizer's reports are grouped, named or not",
  async () => {
    using folder = new TemporaryFolder();
    const program = await buildFaulty(folder, ["-fsanitize=address"]);
    const groups = await groupRanks(folder, [
      [program, "overflow"],
      ["env", "ASAN_OPTIONS=color=always", program, "overflow"],
      ["env", "ASAN_OPTIONS=symbolize=0", program, "overflow"],
      [program, "segv"],
    ]);
    assertEquals(
      groups.map(({ ranks, cause, signal, frames }) => [ranks, cause, signal, frames[0]]),
      [
        [[0, 1, 2], "AddressSanitizer: heap-buffer-overflow", null, WILD_FRAME],
        [[3], "AddressSanitizer: SEGV", 11, WILD_FRAME],
      ],
    );
  },
);

testWithPeer(
  "gcc -fsanitize=thread",
  "ThreadSanitizer's races are grouped, with both accesses",
  async () => {
    using folder = new TemporaryFolder();
    const program = await buildFaulty(folder, ["-fsanitize=thread"]);
    const [group, ...others] = await groupRanks(folder, [[program, "race"], [program, "race"]]);
    assertEquals([group!.count, group!.cause, others], [2, "ThreadSanitizer: data race", []]);
    for (const frames of [group!.frames, group!.otherFrames!]) {
      assertMatch(frames[0]!, /^count_unlocked at \S+faulty\.c:\d+$/);
    }
  },
);

testWithPeer(["gcc", "valgrind"], "Valgrind's errors and deaths are grouped", async () => {
  using folder = new TemporaryFolder();
  const program = await buildFaulty(folder);
  const groups = await groupRanks(folder, [
    ["valgrind", program, "overflow"],
    ["valgrind", "-q", "--time-stamp=yes", program, "overflow"],
    ["valgrind", program, "segv"],
    ["valgrind", program, "abort"],
  ]);
  assertEquals(groups.map(({ ranks, cause, frames }) => [ranks, cause, frames[0]!.split(":")[0]]), [
    [[0, 1], "Valgrind: Invalid write", "write_through at faulty.c"],
    [[2], "signal 11 (SIGSEGV)", "write_through at faulty.c"],
    [[3], "signal 6 (SIGABRT)", "give_up at faulty.c"],
  ]);
});

testWithPeer(["gcc", "addr2line"], "the frames that glibc writes for PSM2 are named", async () => {
  using folder = new TemporaryFolder();
  for (const flag of ["-pie", "-no-pie", "-rdynamic"]) {
    const { stdout } = await run([await buildFaulty(folder, [flag]), "frames"]);
    // The handler and the kernel's return path come before the instruction that faulted.
    const address = /\[0x(\w+)\]/.exec(stdout.split("\n")[2]!)![1];
    const heading = `faulty:1 terminated with signal 11 at PC=${address} SP=1.  Backtrace:\n`;
    const { groups } = await groupCrashes([
      folder.write("faulty.80s-1,n1.btr", `${stdout}\n${heading}`),
    ]);
    const top = groups[0]!.frames[0]!;
    assert(top.startsWith(flag === "-rdynamic" ? "write_through in " : WILD_FRAME), top);
  }
});

testWithPeer("c++filt", "a C++ name is shown as written, and as the linker has it", async () => {
  using folder = new TemporaryFolder();
  const log =
    "a:1 terminated with signal 6 at PC=1 SP=1.  Backtrace:\na(_ZN4Mesh3cutEi+0x2)[0x1]\n";
  const { groups } = await groupCrashes([folder.write("log", log)]);
  assertEquals(groups[0]!.frames, ["Mesh::cut(int) in a(_ZN4Mesh3cutEi)"]);
});
