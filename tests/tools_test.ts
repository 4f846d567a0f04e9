/** The tools as functions of the library, called from the checkout. */

import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { check, convert, InputError, report, route, sweep } from "../lib/mod.ts";
import { AnswersFolder } from "./cli/answers_support.ts";
import { Study } from "./sweep/support.ts";

const swfRow = (id, seconds, hosts) =>
  `${id} 0 0 ${seconds} ${hosts} -1 -1 ${hosts} 100 -1 1 1 1 1 1 1 -1 -1\n`;
const LOG = `; MaxProcs: 8\n${swfRow(1, 10, 2)}${swfRow(2, 20, 4)}${swfRow(3, -1, 4)}`;

Deno.test("route gives the time of a message, and refuses a bad option by its name", async () => {
  using folder = new AnswersFolder();
  const cfg = ["network/model:CM02", "network/crosstraffic:0"];
  const options = { platform: folder.file("p.xml"), source: "a", destination: "c", cfg };
  // Two links of 0.25 s, and then 984 + 16 B at 1000 B/s.
  const { time, bottleneck } = await route({ ...options, bytes: 984 });
  assertEquals([time, bottleneck.link], [1.5, "trunk"]);
  await assertRejects(() => route({ ...options, bytes: -1 }), InputError, '"bytes" takes');
});

Deno.test("convert writes a workload, counts the rows and spares its input", async () => {
  using folder = new AnswersFolder({ "site.swf": LOG });
  const log = folder.file("site.swf"), output = folder.file("new", "site.json");
  const { hosts, rows } = await convert({ log, output });
  assertEquals([hosts, rows], [8, { read: 3, used: 2, adjusted: 0, skipped: 1 }]);
  assertEquals(JSON.parse(folder.read("new/site.json")).jobs.map(({ res }) => res), [2, 4]);
  await convert({ log, output, nodeSize: 2 });
  assertEquals(JSON.parse(folder.read("new/site.json")).jobs.map(({ res }) => res), [1, 2]);
  await assertRejects(() => convert({ log, output: log }), InputError, "would overwrite");
  assertEquals(folder.read("site.swf"), LOG);
});

Deno.test("check gives faults as data, each with its file and line", async () => {
  using folder = new AnswersFolder({ trace: "0 init\n0 compute many\n", "site.swf": LOG });
  const files = ["trace", "site.swf", "p.xml"].map((name) => folder.file(name));
  const result = await check({ files, onWarning() {} });
  assertEquals(result.files.map(({ kind }) => kind), ["platform", "trace", "log"]);
  // One of the platform's three hosts is the master, so the log's second job is too large.
  assertEquals(
    result.files.flatMap(({ faults }) => faults).map(({ file, line }) => [file, line]),
    [[files[0], 2], [files[1], 3]],
  );
  assertEquals(result.faultCount, 2);
  assertEquals(result.files[2].description[0], ["format", "SWF"]);
});

Deno.test("sweep runs a campaign in another folder, and report draws it", async () => {
  using study = new Study();
  study.programCampaign([1, "throw"]);
  const options = { campaign: study.file("campaign.json"), output: study.file("out"), jobs: 1 };
  const { runs, failure } = await sweep(options);
  assertEquals(
    runs.map(({ parameters, status, figures }) => [parameters.word, status, figures?.makespan]),
    [["1", "ok", 2], ["throw", "failed", undefined]],
  );
  assertStringIncludes(failure, "1 of 2 failed");
  const names = study.list(), { html } = await report({ sources: [options.output] });
  assert(/<script type="module">.{10000}/s.test(html));
  assertEquals(study.list(), names);
});

Deno.test("a campaign's paths start from its folder, as do those of a trace list", async () => {
  using study = new Study();
  study.write("ranks/0", "0 compute 1e9\n");
  study.write("ranks/1", "1 compute 2e9\n");
  study.write("lists/two", "ranks/0\nranks/1\n");
  const options = { campaign: study.file("campaign.json"), output: study.file("out"), jobs: 1 };
  const statuses = async (more) =>
    (await sweep({ ...options, ...more })).runs.map((it) => it.status);
  assertEquals(await statuses({ dryRun: true }), Array(6).fill("pending"));
  study.campaign("replay", ["-p", "flat.xml", "lists/two"]);
  assertEquals(await statuses(), ["ok"]);
  assertEquals(await statuses({ dryRun: true }), ["ok"]);
  study.write("ranks/1", "1 compute 3e9\n");
  assertEquals(await statuses({ dryRun: true }), ["pending"]);
  study.write("ranks/1", "1 compute many\n");
  await assertRejects(statuses, InputError, "ranks/1:1: ");
});

Deno.test("an abort signal stops a sweep and its runs", async () => {
  using study = new Study();
  study.programCampaign(["spin"]);
  const stopper = new AbortController();
  const timer = setInterval(() => study.spinner() && stopper.abort(new Error("enough")), 50);
  const options = { campaign: study.file("campaign.json"), output: study.file("out") };
  await assertRejects(() => sweep({ ...options, signal: stopper.signal }), Error, "enough")
    .finally(() => clearInterval(timer));
  assertEquals(study.column("status"), ["interrupted"]);
});
