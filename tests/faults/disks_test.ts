import { assert, assertEquals, assertMatch } from "@std/assert";
import { testInNamespaces } from "../binary/support.ts";
import { run } from "../support/process.ts";
import { BINARY, testWithBinary } from "../support/prony.ts";
import { Desk, WRITERS } from "./writers.ts";

/** Runs a command with `to` a file system of its own, after `setUp`. Copies it before and after. */
function onOwnDisk(desk, size, setUp, command) {
  const script = `
    rm -rf before after; mount -t tmpfs -o size=${size} none to
    ${setUp}
    cp -r to before; status=0; "$0" "$@" || status=$?
    cp -r to after; exit $status`;
  const words = ["unshare", "-rm", "sh", "-ec", script, BINARY, ...command.split(" ")];
  return run(words, { cwd: desk.path });
}

const NO_SPACE = /^to\/[\w.-]+: Cannot write the [\w ]+: No space left on device\n/;

testInNamespaces("a disk that fills is status 1, and leaves nothing that looks whole", async () => {
  using desk = new Desk();
  for (const [name, command] of Object.entries(WRITERS)) {
    if (name === "figures") continue; // They fit in any page.
    const { status, stderr } = await onOwnDisk(desk, "8k", "", command);
    assertEquals(status, 1, name);
    assertMatch(stderr, NO_SPACE);
    const left = desk.contents("after");
    if (name === "batch") assertMatch(left.out_partial, /Cause: .* No space left/);
    else if (name === "decisions") {
      assert(left["decisions.jsonl"].endsWith("}\n"));
      const played = await desk.run(command.replace(/easy.*/, "after/decisions.jsonl"));
      assertMatch(played.stderr, /The recording ends here/);
    } else assertEquals(left, {}, name);
  }
});

testInNamespaces("a full disk leaves the earlier results as they were", async () => {
  using desk = new Desk();
  const setUp = `"$0" "$@" > /dev/null
    for file in $(find to -type f); do echo earlier >> $file; done
    cat /dev/zero > to/filler 2> /dev/null || true`;
  for (const [name, command] of Object.entries(WRITERS)) {
    if (name === "decisions") continue; // They take the room of the earlier ones.
    const { status, stderr } = await onOwnDisk(desk, "512k", setUp, command);
    assertEquals(status, 1, name);
    assertMatch(stderr, NO_SPACE);
    assertEquals(desk.contents("after"), desk.contents("before"), name);
  }
});

testInNamespaces("a read-only folder is refused with status 2, and the fix", async () => {
  using desk = new Desk();
  for (const [name, command] of Object.entries(WRITERS)) {
    const { status, stdout, stderr } = await onOwnDisk(
      desk,
      "8k",
      "mount -o remount,ro to",
      command,
    );
    assertEquals([status, stdout], [2, ""], name);
    assertMatch(stderr, /^to\/[\w.-]+: Cannot write this file: Read-only file system. Name a/);
  }
});

testWithBinary("an output that is a closed pipe is status 1", async () => {
  using desk = new Desk();
  // The reader has gone before the command starts.
  const script = 'exec 4> >(true); wait $!; exec "$0" "$@" >&4';
  for (const [name, command] of Object.entries(WRITERS)) {
    const words = command.replace(/ to\/\w+\.(paje|json|jsonl|html)$/, " /dev/stdout").split(" ");
    if (["record", "types", "examples"].includes(name)) continue; // They write only in folders.
    const piped = await run(["bash", "-c", script, BINARY, ...words], { cwd: desk.path });
    assertEquals(piped.status, 1, `${name}: ${piped.stderr}`);
    assertMatch(piped.stderr, /^[^\n]*Cannot write[^\n]*: Broken pipe\n/);
  }
}, ["bash"]);
