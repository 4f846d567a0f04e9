import { assertEquals, assertStringIncludes } from "@std/assert";
import { BINARY, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import {
  assertStarted,
  heldDemo,
  inNamespaces,
  inShell,
  testAsRoot,
  testInNamespaces,
} from "./support.ts";

const BATCH = "batch --hosts 32 -w jobs.json --scheduler easy -E -q";

for (
  const [flag, lows] of [["-n", [8, 28, 63]], ["-d", [20_000, 500_000]], ["-v", [
    20_000,
    1_000_000,
  ]]]
) {
  testWithBinary(`too low a ulimit ${flag} says what to raise, and that is enough`, async () => {
    using folder = new TemporaryFolder();
    const under = (limit) =>
      inShell(`ulimit ${flag} ${limit}; "$0" ${BATCH}`, { cwd: folder.path });
    await runProny(["examples", folder.path]);
    for (const low of lows) {
      const { status, stderr } = await under(low);
      assertEquals(status, 1, stderr);
      const [, advised] = new RegExp(`${low} .*raise "ulimit ${flag}" to (\\d+)`).exec(stderr);
      assertEquals((await under(advised)).status, 0);
    }
  });
}

testWithBinary("a run that outgrows its ulimit -d names the limit", async () => {
  using folder = new TemporaryFolder();
  await runProny(["examples", folder.path]);
  const under = (words) =>
    inShell(`ulimit -c 0; ulimit -s 8192; ulimit -d 700000; "$0" ${words}`, { cwd: folder.path });
  const { stderr } = await under(BATCH.replace("32", "15000000"));
  assertStringIncludes(stderr, '"ulimit -d" allows 700000 KiB');
});

testAsRoot("too low a ulimit -u says what to raise, and that is enough", async () => {
  using folder = new TemporaryFolder();
  Deno.copyFileSync(BINARY, folder.file("prony"));
  // The limit does not bind root, and counts every process of a user.
  const user = 100_000 + Deno.pid;
  Deno.chownSync(folder.path, user, user);
  const under = (limit, words) =>
    inShell(
      `exec setpriv --reuid=${user} --regid=${user} --clear-groups \\
        prlimit --nproc=${limit} ./prony ${words}`,
      { cwd: folder.path, env: { TMPDIR: folder.path, PRONY_RUN_DIR: folder.path } },
    );
  for (const [low, words] of [[1, "examples ."], [1, BATCH], [5, BATCH]]) {
    const { status, stderr } = await under(low, words);
    assertEquals(status, 1, stderr);
    const [, advised] = /raise "ulimit -u" to (\d+)/.exec(stderr);
    assertEquals((await under(advised, words)).status, 0);
  }
});

testWithBinary("once unpacked, it starts under any ulimit -f", async () => {
  using folder = new TemporaryFolder();
  const options = { env: { TMPDIR: folder.path } };
  assertStarted(await runProny(["--version"], options));
  for (const blocks of [0, 1, 100, 10_000]) {
    const script = `rm -rf "$TMPDIR"/prony-*/*/deno; ulimit -f ${blocks}; "$0" --version`;
    assertStarted(await inShell(script, options));
  }
});

testInNamespaces(
  "a ulimit -f too low to unpack says what to raise, and that is enough",
  async () => {
    const { status, stderr } = await inNamespaces("rw", "ulimit -f 100; $PRONY --version");
    assertEquals(status, 1);
    const advised = /raise "ulimit -f" to (\d+)/.exec(stderr)[1];
    assertStarted(await inNamespaces("rw", `ulimit -f ${advised}; $PRONY --version`));
  },
);

testWithBinary("PRONY_HEAP_MB sets the size of the heap", async () => {
  using folder = new TemporaryFolder();
  await using running = await heldDemo(folder, { env: { PRONY_HEAP_MB: "345" } });
  const words = Deno.readTextFileSync(`/proc/${running.pid}/cmdline`);
  assertStringIncludes(words, "--max-old-space-size=345,");
});

testWithBinary("a PRONY_HEAP_MB that is no usable size is refused", async () => {
  for (const size of ["2G", "-1", "0", "1.5", "99999999999999999999999"]) {
    const { status, stderr } = await runProny(["--version"], { env: { PRONY_HEAP_MB: size } });
    assertEquals(status, 2);
    assertStringIncludes(stderr, `whole number of mebibytes from 16 to 16777216, not "${size}"`);
  }
});

testInNamespaces("the heap is three quarters of the cgroup's limit", async () => {
  const { stdout } = await inNamespaces(
    "rw",
    `mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/memory
    echo ${
      400 * 2 ** 20
    } | tee /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes
    $PRONY examples .; touch brake; mkfifo messages
    $PRONY replay --brake brake -p fat-tree.xml halo.trace 2> messages &
    { read -r line; cat /proc/$!/cmdline; rm brake; cat; } < messages`,
  );
  assertStringIncludes(stdout, "--max-old-space-size=300,");
});

testInNamespaces("too old a glibc is named, with the version that is needed", async () => {
  const loader = Deno.build.arch === "x86_64"
    ? "/lib64/ld-linux-x86-64.so.2"
    : "/lib/ld-linux-aarch64.so.1";
  // The real loader goes on serving, under the name that an older one would have.
  const startWith = (version) =>
    inNamespaces(
      "rw",
      `folder=$(realpath $(dirname ${loader})); mkdir upper work
      cp -L ${loader} upper/ld-${version}.so; ln -s ld-${version}.so upper/$(basename ${loader})
      mount -t overlay -o lowerdir=$folder,upperdir=upper,workdir=work none $folder
      $PRONY --version`,
    );
  const { status, stderr } = await startWith("2.17");
  assertEquals(status, 1);
  assertStringIncludes(stderr, "Cannot start with glibc 2.17: prony needs glibc 2.27 or later");
  assertStarted(await startWith("2.27"));
});
