import { gzipSync } from "node:zlib";
import { assert, assertEquals, assertMatch, assertThrows } from "@std/assert";
import { InputError, SurroundingsError } from "../../../lib/base/errors.ts";
import { Action } from "../../../lib/mpi/action.ts";
import { openTrace } from "../../../lib/mpi/trace/open.ts";
import { testAlone } from "../../support/alone.ts";
import { type Files, readFiles, readTrace, withFiles } from "./support.ts";

const RANK_FILES = { a: "0 compute 1\n0 barrier\n", b: "1 barrier\n" };
const MERGED = "0 compute 1\n1 barrier\n0 barrier\n";
const ACTIONS = [["compute 1", "barrier"], ["barrier"]];

function assertRefused(files: Files, message: string, rankCount?: number): void {
  assertThrows(() => readFiles(files, { rankCount }), InputError, message);
}

Deno.test("every form of a trace gives the same actions", () => {
  const forms: Files[] = [
    { merged: MERGED },
    { "merged.gz": gzipSync(MERGED) },
    { list: "merged", merged: MERGED },
    { list: "merged\nmerged\n", merged: MERGED },
    { list: "\ufeff# files\r\n\r\n a \r\nb", ...RANK_FILES },
    { "list.gz": gzipSync("a\nb.gz\n"), ...RANK_FILES, "b.gz": gzipSync(RANK_FILES.b) },
    { list: "0 été\n1 été\n", "0 été": RANK_FILES.a, "1 été": RANK_FILES.b },
  ];
  for (const files of forms) assertEquals(readFiles(files).actions, ACTIONS);
});

Deno.test("a trace or a rank's file may be a pipe", async () => {
  const folder = Deno.makeTempDirSync();
  Deno.writeTextFileSync(`${folder}/list`, "a\npipe\n");
  Deno.writeTextFileSync(`${folder}/a`, RANK_FILES.a);
  new Deno.Command("mkfifo", { args: ["pipe"], cwd: folder }).outputSync();
  for (const [name, text] of Object.entries({ pipe: MERGED, list: RANK_FILES.b })) {
    const args = ["-c", 'printf %s "$0" > pipe', text];
    const writer = new Deno.Command("sh", { args, cwd: folder }).spawn();
    assertEquals(readTrace(`${folder}/${name}`).actions, ACTIONS);
    await writer.status;
  }
  Deno.removeSync(folder, { recursive: true });
});

testAlone(
  import.meta.url,
  "a listed path may start from the current folder or the list's, but not from both",
  () => {
    const home = Deno.cwd();
    withFiles({ b: "1 sleep 2" }, (current) => {
      Deno.chdir(current);
      try {
        const files = { list: "a\nb\n", ...RANK_FILES };
        assertThrows(() => readFiles(files), InputError, '"b" is one file in the current folder');
        const { actions } = readFiles({ list: files.list, a: files.a });
        assertEquals(actions, [ACTIONS[0], ["sleep 2"]]);
        assertEquals(readFiles(files, { listRelative: true }).actions, ACTIONS);
      } finally {
        Deno.chdir(home);
      }
    });
  },
);

Deno.test("a number of ranks may add idle ones to a merged trace, but never drops actions", () => {
  const { actions, warnings } = readFiles({ merged: MERGED }, { rankCount: 3 });
  assertEquals(actions, [...ACTIONS, []]);
  assertMatch(warnings.join(), /no line for 1 of the 3 ranks, rank 2 first/);
  assertRefused({ merged: MERGED }, "merged:2: Rank 1 has actions", 1);
  for (const ranks of [1, 3]) assertRefused({ list: "a\nb", ...RANK_FILES }, "ask for 2", ranks);
});

Deno.test("what is neither a trace nor a list of one is refused with its place", () => {
  assertRefused({ trace: "# nothing\n" }, "trace: The trace is empty");
  assertRefused({ trace: "p0 init\n" }, 'trace:1: Cannot find the trace file "p0 init"');
  assertRefused({ trace: "0 init\np0 init\n" }, 'trace:2: "p0" is not a rank');
  assertRefused({ trace: "0 sleep 1/2\n" }, 'trace:1: "1/2" is not a finite number');
  assertRefused({ trace: "9999999999 init\n" }, "trace:1: Rank 9999999999 is past the limit");
  assertRefused({ trace: "# old\r0 init\r" }, "trace:1: Lines end in a lone carriage return");
  assertRefused({ trace: `0 init\n0 init${" ".repeat(5e6)}` }, "trace:2: This line is longer");
  assertRefused({ list: "a\rb\r", ...RANK_FILES }, "list:1: Lines end in a lone carriage");
  assertRefused({ list: "a\nc\n", ...RANK_FILES }, 'list:2: Cannot find the trace file "c"');
  assertRefused({ list: "b\na\n", ...RANK_FILES }, "b:1: This line is rank 1's");
  assertRefused({ list: "list\n" }, 'list:1: "list" is not a rank');
});

Deno.test("the fraction read rises to 1, and a file that changes meanwhile stops the run", () => {
  withFiles(
    { list: "a\nb", a: "0 barrier\n".repeat(9000), b: "1 barrier\n".repeat(9000) },
    (at) => {
      const trace = openTrace(`${at}/list`, { warn() {} });
      const action = new Action(2);
      assertEquals(trace.fractionRead(), 0);
      for (let i = 0; i < 4500; i++) assert(trace.next(1, action));
      assertEquals(trace.fractionRead(), 0.25);
      while (trace.next(0, action));
      assertEquals(trace.fractionRead(), 0.75);
      Deno.truncateSync(`${at}/b`, 70000);
      const readOn = () => {
        while (trace.next(1, action));
      };
      assertThrows(readOn, SurroundingsError, "b: Cannot go on reading the trace");
      trace.close();
    },
  );
});

testAlone(import.meta.url, "a list may name more files than a process may hold open", () => {
  const ranks = [...Array(300).keys()];
  const files = Object.fromEntries(ranks.map((rank) => [`r${rank}`, `${rank} barrier\n`]));
  withFiles({ list: Object.keys(files).join("\n"), ...files }, (folder) => {
    const openFiles = () => [...Deno.readDirSync("/dev/fd")].length;
    const before = openFiles();
    const trace = openTrace(`${folder}/list`, { warn() {} });
    const action = new Action(300);
    assert(ranks.every((rank) => trace.next(rank, action)));
    assertEquals(openFiles(), before);
  });
});

testAlone(
  import.meta.url,
  "a long merged trace leaves no temporary file, and says so if it can have none",
  () => {
    const saved = Deno.env.get("TMPDIR");
    withFiles({ trace: "0 barrier\n".repeat(9000) }, (folder) => {
      try {
        Deno.env.set("TMPDIR", folder);
        const trace = openTrace(`${folder}/trace`, { warn() {} });
        assertEquals([...Deno.readDirSync(folder)].map(({ name }) => name), ["trace"]);
        trace.close();
        Deno.env.set("TMPDIR", `${folder}/missing`);
        assertThrows(() => readTrace(`${folder}/trace`), SurroundingsError, "Set TMPDIR");
      } finally {
        if (saved === undefined) Deno.env.delete("TMPDIR");
        else Deno.env.set("TMPDIR", saved);
      }
    });
  },
);
