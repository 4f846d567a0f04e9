import { lchownSync } from "node:fs";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { testAsRoot } from "../binary/support.ts";
import { testWithBinary } from "../support/prony.ts";
import { Desk, WRITERS } from "./writers.ts";

const STRANGER = 12345;

testWithBinary("a link in the place of a marker or of a recording's file is replaced", async () => {
  using desk = new Desk();
  const precious = desk.write("precious", "mine");
  Deno.symlinkSync(precious, desk.file("to/out_partial"));
  Deno.linkSync(precious, desk.file("aside_partial"));
  Deno.symlinkSync(precious, desk.file("to/rank-1.txt"));
  Deno.symlinkSync(desk.file("absent"), desk.file("to/hostfile"));
  Deno.symlinkSync(desk.file("absent"), desk.file("to/tsconfig.json"));
  for (const name of ["batch", "decisions", "record", "types"]) await desk.succeed(WRITERS[name]);
  assertEquals(desk.read("precious"), "mine");
  assert(!desk.list().includes("absent"));
  assertStringIncludes(desk.read("to/rank-1.txt"), '"rank":1');
});

testAsRoot("no output is written through another user's link, but one's own is used", async () => {
  using desk = new Desk();
  const names = { record: "trace.txt", batch: "out_schedule.csv", examples: "flat.xml" };
  for (const [name, command] of Object.entries(WRITERS)) {
    const link = desk.file("to", names[name] ?? command.split("/").at(-1));
    desk.empty();
    Deno.symlinkSync(desk.write("precious", "mine"), link);
    lchownSync(link, STRANGER, STRANGER);
    const { status, stderr } = await desk.run(command);
    assertEquals([status, desk.read("precious")], [2, "mine"], name);
    assertStringIncludes(stderr, "Cannot write through another user's link");
    if (!["paje", "batch", "convert"].includes(name)) continue;
    lchownSync(link, 0, 0);
    await desk.succeed(command);
    assert(Deno.lstatSync(link).isSymlink && desk.read("precious").length > 100, name);
  }
});

testAsRoot("a sweep keeps no runs behind another user's link", async () => {
  using desk = new Desk();
  desk.write("to/sweep-format.json", '{"format":1}');
  Deno.mkdirSync(desk.file("elsewhere"));
  Deno.symlinkSync(desk.file("elsewhere"), desk.file("to/runs"));
  lchownSync(desk.file("to/runs"), STRANGER, STRANGER);
  const { status, stderr } = await desk.run("sweep campaign.json -o to");
  assertEquals([status, desk.list("elsewhere")], [2, []]);
  assertStringIncludes(stderr, "to/runs: Cannot write through another user's link");
});
