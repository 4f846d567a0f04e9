import { assertEquals } from "@std/assert";
import { dirname, join } from "@std/path";
import { readTextTree } from "../lib/base/io/text_tree.ts";
import { inProject } from "./support/prony.ts";

const FOUNDATIONS = ["base", "core", "solver", "platform", "diagnostics", "sanitizer"];
const SIMULATION = [...FOUNDATIONS, "kernel", "models", "mpi"];
const OBSERVERS = ["base", "diagnostics", "inspect"];

/** The table of docs/architecture.md. */
const MAY_IMPORT: Record<string, string[]> = {
  base: [],
  solver: ["base"],
  platform: ["base"],
  core: ["base"],
  diagnostics: ["base", "core"],
  sanitizer: ["base"],
  kernel: FOUNDATIONS,
  models: SIMULATION,
  mpi: SIMULATION,
  programs: SIMULATION,
  batch: SIMULATION,
  inspect: OBSERVERS,
  report: OBSERVERS,
  sweep: [...SIMULATION, "programs", "batch", "inspect", "report"],
  check: [...SIMULATION, "batch"],
  calibration: ["base", "core", "platform", "diagnostics"],
  snapshot: ["base", "batch", "inspect"],
  cli: [
    ...SIMULATION,
    "snapshot",
    "calibration",
    "programs",
    "batch",
    "check",
    "inspect",
    "report",
    "sweep",
  ],
  binary: ["base"],
  offline: ["base"],
  "library_call.ts": ["base", "diagnostics"],
  "mod.ts": [
    ...SIMULATION,
    "library_call.ts",
    "calibration",
    "snapshot",
    "programs",
    "batch",
    "check",
    "report",
    "sweep",
  ],
};

const IMPORT = /^(?:import|export) [^;]*?from "(\.[^"]+\.ts)"|\bimport\("(\.[^"]+\.ts)"\)/gm;

const IMPORTS = readTextTree(inProject("lib")).filter(([file]) => file.endsWith(".ts"))
  .flatMap(([file, text]) =>
    Array.from(text.matchAll(IMPORT), ([, early, late]) => ({
      file,
      target: join(dirname(file), early ?? late!),
    }))
  );

const folderOf = (file: string) => file.split("/")[0]!;

Deno.test("each folder imports only what lies below it", () => {
  const wrong = IMPORTS.filter(({ file, target }) =>
    ![folderOf(file), ...MAY_IMPORT[folderOf(file)] ?? []].includes(folderOf(target))
  );
  assertEquals(wrong.map(({ file, target }) => `${file} imports ${target}`), []);
  assertEquals(new Set(IMPORTS.map(({ file }) => folderOf(file))).has("kernel"), true);
});

/** `base` has three more doors, so that what needs no file and no parser loads none. */
const doorOf = (file: string) =>
  `${/^base\/(io|formats|flags)(?=\/)/.exec(file)?.[0] ?? folderOf(file)}/mod.ts`;

Deno.test("a folder is entered only through its mod.ts, which says what it is for", () => {
  // The public module is a door itself, so it names the files that define what it exports.
  const entering = IMPORTS.filter(({ file, target }) =>
    file !== "mod.ts" && target.includes("/") && doorOf(target) !== doorOf(file)
  );
  const wrong = entering.filter(({ target }) => target !== doorOf(target));
  assertEquals(wrong.map(({ file, target }) => `${file} imports ${target}`), []);
  const doors = [...new Set(entering.map(({ target }) => target))];
  assertEquals(
    doors.filter((door) => !Deno.readTextFileSync(inProject("lib", door)).includes("@module")),
    [],
  );
});

Deno.test("no imports form a cycle, even those of types and the dynamic ones", () => {
  const targets = Map.groupBy(IMPORTS, ({ file }) => file);
  const visited = new Set<string>(), cycles: string[] = [];
  const visit = (file: string, chain: string[]) => {
    if (chain.includes(file)) cycles.push([...chain.slice(chain.indexOf(file)), file].join(" > "));
    if (visited.has(file)) return;
    visited.add(file);
    for (const { target } of targets.get(file) ?? []) visit(target, [...chain, file]);
  };
  for (const file of targets.keys()) visit(file, []);
  assertEquals(cycles, []);
});

Deno.test("the controller, the executions and the schedulers do not know Batsim 4", () => {
  const wrong = IMPORTS.filter(({ file, target }) =>
    /^batch\/(control\/|execution\/|schedulers\/|simulation\.ts)/.test(file) &&
    target.startsWith("batch/batsim4/")
  );
  assertEquals(wrong.map(({ file, target }) => `${file} imports ${target}`), []);
});
