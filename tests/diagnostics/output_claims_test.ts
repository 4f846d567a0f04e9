import { assert, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { OutputClaims } from "../../lib/diagnostics/output_claims.ts";
import { TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { assertCompleted, Scene } from "./scene.ts";

testWithBinary("an output that a live run holds is refused, and free once it ends", async () => {
  using scene = new Scene();
  const flags = ["--paje", "out/%r.paje"];
  await using holder = await scene.braked({ flags, env: { PMI_RANK: "0" } });
  const rival = await scene.runShort({ flags, env: { PMI_RANK: "0" } });
  assertEquals(rival.status, 2);
  assertStringIncludes(rival.stderr, "out/0.paje: Another run is writing this file: put %h or %r");
  assertCompleted(await scene.runShort({ flags, env: { PMI_RANK: "1" } }));
  scene.release();
  assertCompleted(await holder.finished);
  assertEquals(scene.read("out/0.paje"), scene.read("out/1.paje"));
  assertCompleted(await scene.runShort({ flags, env: { PMI_RANK: "0" } }));
});

testWithBinary("runs may share a device", async () => {
  using scene = new Scene();
  await using _holder = await scene.braked({ flags: ["--paje", "/dev/null"] });
  assertCompleted(await scene.runShort({ flags: ["--paje", "/dev/null"] }));
});

Deno.test("a failed run leaves older outputs as they were, and no empty new one", () => {
  using folder = new TemporaryFolder();
  const claims = new OutputClaims();
  claims.claim(folder.write("old", "results"));
  claims.claim(folder.file("new"));
  assertThrows(() => claims.claim(folder.file("new")), InputError, "two outputs");
  assertThrows(() => claims.claim(folder.file("old", "below")), InputError, "Cannot write");
  claims.release(true);
  assertEquals(folder.read("old"), "results");
  assert(!folder.list().includes("new"));
});
