/** Surroundings for the binary: a held run to look at, other users, and private mounts. */

import { assertEquals, assertMatch } from "@std/assert";
import { missingPeers, type TestBody, testUnless } from "../support/peers.ts";
import { type Outcome, run, Running, type RunOptions } from "../support/process.ts";
import { BINARY, inProject, MISSING_FOR_BINARY, type TemporaryFolder } from "../support/prony.ts";

export const DEMO = [
  "replay",
  "-p",
  inProject("fixtures/examples/fat-tree.xml"),
  inProject("fixtures/examples/halo.trace"),
];

export const CACHE_NAME = `prony-${Deno.uid()}`;

/** Whether a run of `--version` went well, signal library included, and printed nothing else. */
export function assertStarted({ status, stdout, stderr }: Outcome): void {
  assertEquals({ status, stderr }, { status: 0, stderr: "" });
  assertMatch(stdout, /^prony \d+\.\d+\.\d+ \(Deno .*\)\n$/);
}

/** Starts the demo and returns it once it waits at the brake, the file `brake` in the folder. */
export async function heldDemo(folder: TemporaryFolder, options: RunOptions): Promise<Running> {
  const running = new Running([BINARY, ...DEMO, "--brake", folder.write("brake", "")], {
    ...options,
    // A run that the test kills leaves its recording, which must not stay among the user's.
    env: { PRONY_RUN_DIR: folder.path, ...options.env },
  });
  await running.waitFor("remove the file");
  return running;
}

/** Runs a shell script in which `$0` is the binary and `$@` the further words. */
export function inShell(
  script: string,
  options?: RunOptions,
  ...words: string[]
): Promise<Outcome> {
  return run(["/bin/sh", "-ec", script, BINARY, ...words], options);
}

export function testAsRoot(name: string, body: TestBody): void {
  const missing = Deno.uid() === 0 ? missingPeers("setpriv") : "needs root, to be another user";
  testUnless(MISSING_FOR_BINARY ?? missing, name, body);
}

const UNSHARE = ["unshare", "--map-root-user", "--mount", "--net"];

function missingNamespaces(): string | undefined {
  const args = [...UNSHARE.slice(1), "mount", "-t", "tmpfs", "none", "/tmp"];
  return missingPeers(["unshare", "mount"]) ??
    (new Deno.Command("unshare", { args }).outputSync().success ? undefined : "needs namespaces");
}

export function testInNamespaces(name: string, body: TestBody): void {
  testUnless(MISSING_FOR_BINARY ?? missingNamespaces(), name, body);
}

/**
 * Runs a shell script with no network, in an empty folder, with `$PRONY` a lone copy of the binary.
 * Each folder that could hold the cache is a fresh file system with the given mount options.
 */
export function inNamespaces(mountOptions: string, script: string): Promise<Outcome> {
  const setUp = `
    exec 9< "$0"
    mount -t tmpfs none /mnt
    cat <&9 > /mnt/prony
    chmod +x /mnt/prony
    exec 9<&-
    mkdir /mnt/work
    cd /mnt/work
    for folder in /tmp /var/tmp /dev/shm; do mount -t tmpfs -o ${mountOptions} none $folder; done`;
  return run([...UNSHARE, "/bin/sh", "-ec", `${setUp}\n${script}`, BINARY], {
    clearEnv: true,
    env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin", PRONY: "/mnt/prony" },
  });
}
