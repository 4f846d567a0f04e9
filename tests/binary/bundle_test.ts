import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { bundleProgram } from "../../lib/binary/build/bundle.ts";
import { lineTable } from "../../lib/binary/build/line_table.ts";
import { chooseStd } from "../../lib/binary/build/std_source.ts";
import { inProject } from "../support/prony.ts";

Deno.test("each generated line gets the origin of its first mapping, or nothing", () => {
  // Line 2 has a.ts:1 then a.ts:3 (two lines on); line 4 has the next source, one line on.
  const map = { version: 3, names: [], sources: ["a.ts", "b.ts"], mappings: ";AAAA,EAEA;;ACCA" };
  assertEquals(lineTable("main.js", map), "@main.js\n\na.ts:1\n\nb.ts:4\n");
});

let bundled;
const bundle = async () => bundled ??= await bundleProgram((await chooseStd()).flags);

Deno.test("in the real bundle, the table leads from a function to its source line", async () => {
  const files = await bundle();
  const table = files.get("lines.txt").split("\n");
  const declaration = "function parseArguments(";
  const [name, code] = [...files].find(([name, text]) =>
    name.endsWith(".js") && text.includes(declaration)
  );
  const lineIndex = code.split("\n").findIndex((line) => line.includes(declaration));
  const [file, line] = table[table.indexOf(`@${name}`) + 1 + lineIndex].split(":");
  assertEquals(file, "lib/base/flags/arguments.ts");
  assertStringIncludes(Deno.readTextFileSync(inProject(file)).split("\n")[line - 1], declaration);
  assert(table.every((entry) => !entry.startsWith("/") && !entry.includes("..")));
});

Deno.test("no simulator can import the other commands", async () => {
  const files = await bundle(), reached = new Set(["batch.js", "replay.js", "run.js"]);
  for (const name of reached) {
    for (const [, next] of files.get(name).matchAll(/(?:from |import\(?) ?"\.\/(.+?\.js)"/g)) {
      reached.add(next);
    }
  }
  assert(reached.has("chunk-simulation.js") && files.has("chunk-commands.js"));
  assertEquals([...reached].filter((name) => /main|commands|sweep|report/.test(name)), []);
});
