import { assertEquals, assertThrows } from "@std/assert";
import { InputError, SurroundingsError } from "../../lib/base/errors.ts";
import { SweepLock } from "../../lib/sweep/lock.ts";
import { TemporaryFolder } from "../support/prony.ts";

Deno.test("a lock keeps a second sweep out until it is released, and old files go", () => {
  using folder = new TemporaryFolder();
  {
    using _first = new SweepLock(folder.path);
    assertThrows(() => new SweepLock(folder.path), InputError, `process ${Deno.pid} on`);
  }
  using _second = new SweepLock(folder.path);
  assertEquals(folder.list("lock"), ["2"]);
});

Deno.test("another host's lock lapses after two silent minutes, and its holder learns of it", () => {
  using folder = new TemporaryFolder();
  using first = new SweepLock(folder.path);
  const path = folder.write("lock/1", JSON.stringify({ host: "n7", pid: 1, system: "other" }));
  const silence = (seconds) => Deno.utimeSync(path, 0, Date.now() / 1000 - seconds);
  silence(30);
  assertThrows(() => new SweepLock(folder.path), InputError, "on n7");
  silence(125);
  using second = new SweepLock(folder.path);
  second.confirm();
  assertThrows(() => first.confirm(), SurroundingsError, "taken this folder over");
});
