import { assertEquals, assertStringIncludes } from "@std/assert";
import manifest from "../../deno.json" with { type: "json" };
import { packageBinary } from "../../lib/binary/build/package.ts";
import { testWithPeer } from "../support/peers.ts";
import { run } from "../support/process.ts";
import { BINARY, inProject, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { namesAnInterpreter, succeed, taskInClone, tour, withoutCompiler } from "./installing.ts";

const NAME = `prony-${manifest.version}`;

testWithBinary("the archive of the binary unpacks into a prefix, and runs there", async () => {
  using folder = new TemporaryFolder();
  const licenses = await succeed([BINARY, "--licenses"]);
  await packageBinary({ path: BINARY, target: Deno.build.arch, licenses }, BINARY, folder.path);
  const archive = `${NAME}-linux-${Deno.build.arch}.tar.gz`;
  const script = `sha256sum --check ${archive}.sha256
    mkdir .local
    tar -xzf ${archive} -C .local --strip-components=1
    cd .local
    sha256sum --check share/doc/prony/SHA256SUMS
    . share/bash-completion/completions/prony
    complete -p prony`;
  const checked = await succeed(["bash", "-ec", script], { cwd: folder.path });
  assertEquals(checked.match(/: OK$/gm).length, 6);
  const output = await tour(folder, folder.file(".local/bin/prony"), folder.path);
  assertStringIncludes(output, folder.read(".local/share/doc/prony/LICENSES"));
  assertEquals(output.includes("C Library"), !namesAnInterpreter(BINARY));
}, ["bash"]);

testWithPeer(["git", "npm"], "the library, packaged from a git URL, stands alone", async (t) => {
  using folder = new TemporaryFolder();
  await taskInClone(folder, ["package", "out"], withoutCompiler(folder, ["tar", "gzip"]));
  assertEquals(folder.list("out"), [`${NAME}.tgz`, `${NAME}.tgz.sha256`]);
  const archive = folder.file("out", `${NAME}.tgz`);

  await t.step("unpacked, and named in deno.json", async () => {
    using project = new TemporaryFolder();
    await succeed(["tar", "-xzf", archive], { cwd: project.path });
    project.write("deno.json", JSON.stringify({ imports: { prony: `./${NAME}/mod.js` } }));
    await assertStudyRuns(project);
  });

  await t.step("installed by npm", async () => {
    using project = new TemporaryFolder();
    project.write("package.json", "{}");
    const npm = ["npm", "install", "--offline", "--no-audit", `--cache=${folder.file("npm")}`];
    await succeed([...npm, archive], { cwd: project.path });
    await assertStudyRuns(project);
  });
});

/** Replays the study's trace, and prints how many WebAssembly modules that has started. */
const COUNT_CORES = `import { replay } from "prony";
  let count = 0;
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct: (real, args) => (count++, new real(...args)),
  });
  replay({ platform: "pair.xml", trace: "pair.trace" });
  console.log(count);`;

/** Checks the study's types and runs it, with an empty cache and nothing to fetch from. */
async function assertStudyRuns(project) {
  const study = Deno.readTextFileSync(inProject("fixtures/package/study.ts"));
  project.write("study.ts", study);
  project.write("wrong.ts", 'import { replay } from "prony";\nreplay({ platform: 1, trace: "" });');
  const options = { cwd: project.path, env: { DENO_DIR: project.file("cache"), NO_COLOR: "1" } };
  const deno = (file) => [Deno.execPath(), "run", "-A", "--check", "--cached-only", file];
  // 2e9 flops, then 3e9, at 1 Gflop/s; one link for each host; three jobs of 30 s in turn.
  assertEquals(
    await succeed(deno("study.ts"), options),
    "replay 2\nsimulate 3\nroute 2\nconvert 3\ncheck 0\nbatch 90\nreport true\nsweep ok\n",
  );
  project.write("core.js", COUNT_CORES);
  assertEquals(await succeed(deno("core.js"), options), "1\n");
  assertStringIncludes((await run(deno("wrong.ts"), options)).stderr, "TS2322");
}
