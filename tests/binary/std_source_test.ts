import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { dirname, toFileUrl } from "@std/path";
import { InputError } from "../../lib/base/errors.ts";
import { chooseStd } from "../../lib/binary/build/std_source.ts";
import { run } from "../support/process.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";

const STAND_INS = `--import-map=${inProject("lib/offline/import_map.json")}`;

/** Chooses twice with `answer` in the place of JSR, and counts the requests of the second time. */
async function chooseWith(answer, timeoutSeconds = 60, use = (_choice, _options) => {}) {
  using folder = new TemporaryFolder();
  let requestCount = 0;
  await using registry = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => {
      requestCount++;
      return answer(request);
    },
  );
  const program = folder.write(
    "choose.ts",
    `import { chooseStd } from "${toFileUrl(inProject("lib/binary/build/std_source.ts"))}";
    console.log(JSON.stringify(await chooseStd("", "${folder.file("memo")}", ${timeoutSeconds})));`,
  );
  // The cache of JSR starts empty, and npm's is the real one.
  Deno.mkdirSync(folder.file("deno"));
  const { npmCache } = JSON.parse((await run([Deno.execPath(), "info", "--json"])).stdout);
  Deno.symlinkSync(npmCache, folder.file("deno/npm"));
  const env = { JSR_URL: `http://127.0.0.1:${registry.addr.port}`, DENO_DIR: folder.file("deno") };
  const command = [Deno.execPath(), "run", "-A", "--no-config", STAND_INS, program];
  const choose = async () => JSON.parse((await run(command, { env })).stdout);
  const choice = await choose();
  assert(requestCount > 0);
  requestCount = 0;
  assertEquals(await choose(), choice);
  assertEquals(requestCount, 0);
  await use(choice, { cwd: folder.path, env });
  return choice;
}

/** A registry in which each package is one empty module. */
function emptyPackages(request) {
  const { imports } = JSON.parse(Deno.readTextFileSync(inProject("deno.json")));
  const [, name, file] = /^\/(@std\/\w+)\/(.*)/.exec(new URL(request.url).pathname);
  const version = imports[name].split("@").at(-1);
  if (file === "meta.json") return Response.json({ versions: { [version]: {} } });
  if (file.endsWith(".ts")) return new Response("");
  const checksum = "sha256-e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
  return Response.json({
    exports: { ".": "./mod.ts" },
    manifest: { "/mod.ts": { size: 0, checksum } },
  });
}

Deno.test("JSR is used when it answers, and its checksums go to a copy of deno.lock", async () => {
  const lock = Deno.readTextFileSync(inProject("deno.lock"));
  await chooseWith(emptyPackages, 60, async ({ flags, description }, options) => {
    assertEquals(description, "@std from JSR");
    const copy = flags[0].slice("--lock=".length);
    assertEquals([dirname(copy), Deno.readTextFileSync(copy)], [options.cwd, lock]);
    await run([Deno.execPath(), "cache", "--no-config", ...flags, "jsr:@std/path"], options);
    assertStringIncludes(Deno.readTextFileSync(copy), '"jsr": {');
  });
});

Deno.test("the stand-ins are used when JSR refuses", async () => {
  const { flags, description } = await chooseWith(() => new Response("", { status: 403 }));
  assertEquals(flags, [STAND_INS]);
  assertStringIncludes(description, "JSR was out of reach");
});

Deno.test("the stand-ins are used when JSR never ends its answer", async () => {
  const never = () => new Response(new ReadableStream());
  assertEquals((await chooseWith(never, 4)).flags, [STAND_INS]);
});

Deno.test("PRONY_STD=offline does not look", async () => {
  using folder = new TemporaryFolder();
  assertEquals((await chooseStd("offline", folder.file("memo"))).flags, [STAND_INS]);
  assertEquals(folder.list(), []);
});

Deno.test("PRONY_STD=DIR maps every export of a checkout, and keeps the npm packages", async () => {
  using folder = new TemporaryFolder();
  const exports = { ".": "./mod.ts", "./join": "./join.ts" };
  for (const name of ["assert", "fmt", "internal", "path"]) {
    folder.write(`${name}/deno.json`, JSON.stringify({ exports }));
  }
  const mapPath = (await chooseStd(folder.path)).flags[0].slice("--import-map=".length);
  const { imports } = JSON.parse(Deno.readTextFileSync(mapPath));
  Deno.removeSync(mapPath);
  assertEquals(imports["@std/path"], toFileUrl(folder.file("path/mod.ts")).href);
  assertEquals(imports["@std/path/join"], toFileUrl(folder.file("path/join.ts")).href);
  assert(imports.saxes.startsWith("npm:saxes@"));
});

Deno.test("a PRONY_STD that is no checkout is refused", async () => {
  await assertRejects(
    () => chooseStd("ofline"),
    InputError,
    `Set it to "offline" or to a checkout`,
  );
});
