/** Each reader's sample, saved as people and their tools save files, gives the clean result. */

import { assert, assertEquals, assertMatch } from "@std/assert";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { testAlone } from "../support/alone.ts";
import { Running } from "../support/process.ts";
import { runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { invoke } from "./invoke.ts";
import { type Sample, samplesByReader, writeFiles } from "./samples.ts";

const hash = (text) => `# déjà vu\n${text}`;
const title = (text) => `Résumé de l'été\n${text}`;
const xml = (text) => text.replace(/\n/, "\n<!-- déjà vu -->\n");
/** JSON has no comments. */
const none = undefined;

/** The readers of text, and how a file of each takes a comment. */
const READERS = {
  "platform": xml,
  "batch platform": xml,
  "hostfile": hash,
  "trace": hash,
  "trace list": hash,
  "workload": none,
  "events": none,
  "DAX": xml,
  "SWF": (text) => `; déjà vu\n${text}`,
  "sacct": title,
  "campaign": none,
  "recorded decisions": none,
  "result table": title,
  "sweep table": title,
  "Paje": hash,
  "crash file": title,
  "crash log": title,
  "check": xml,
};

/** From the clean text to the content, and to another name if the form has one. */
const FORMS = {
  "CRLF": (text) => [text.replaceAll("\n", "\r\n")],
  "a BOM": (text) => [`\ufeff${text}`],
  "Latin-1 in a comment": (text, comment) => comment && [Buffer.from(comment(text), "latin1")],
  "blank lines": (text) => [`\n${text.replace("\n", "\n\n \n")}\n\n`],
  "trailing blanks": (text) => [text.replaceAll("\n", " \t\n")],
  "no last newline": (text) => [text.trimEnd()],
  ".gz": (text) => [gzipSync(text), (name) => `${name}.gz`],
  "spaces and accents": (text) => [text, (name) => name.replace(/[^/]*$/, "mes données/$&")],
};

/** prony ends every line of these, so one without its end was cut: it is refused, or marked. */
const CUT_WITHOUT_NEWLINE = ["crash file"];
/** These name files from their own folder. */
const NAME_NEIGHBOURS = ["trace list", "campaign", "result table"];

function samples(): Sample[] {
  const all = samplesByReader();
  return Object.keys(READERS).map((reader) => {
    const { words, ...sample } = all.get(reader).find(({ words, target }) =>
      words.includes(target) || target === "run_jobs.csv"
    );
    // The other built-ins take no notice of events.
    const own = { events: words.with(-1, "filler"), "result table": words.with(-1, sample.target) };
    return { ...sample, words: own[reader] ?? words };
  });
}

/** Without what may differ: the file's name, the numbers of its lines, and wall-clock time. */
async function resultOf(sample: Sample, content, name = sample.target, isPipe = false) {
  using folder = new TemporaryFolder();
  const { [sample.target]: _, ...others } = sample.files;
  writeFiles(folder.path, { ...sample.files, [name]: content });
  if (name.endsWith(".gz") || isPipe) Deno.removeSync(folder.file(sample.target));
  if (isPipe) await new Running(["mkfifo", folder.file(name)]).finished;
  await using _writer = isPipe
    ? new Running(["cp", folder.write("content", content), folder.file(name)])
    : undefined;
  Deno.chdir(folder.path);
  const words = sample.words.map((word) => word === sample.target ? name : word);
  const result = await invoke({ ...sample, words, files: others });
  Deno.chdir("/");
  delete result.outputs["out_schedule.csv"];
  return JSON.parse(
    JSON.stringify(result).replaceAll(name, sample.target).replaceAll("mes données/", "")
      .replaceAll(`${sample.target}.gz`, sample.target)
      .replaceAll(folder.path, "").replace(/(line |\.\w+:)\d+/g, "$1N"),
  );
}

testAlone(import.meta.url, "every form of every reader's file gives the clean result", async () => {
  const faults = [];
  for (const sample of samples()) {
    const { reader, target, files: { [target]: text } } = sample;
    const clean = await resultOf(sample, text);
    assert(clean.status === 0 && clean.stdout !== "", `${reader}: ${clean.stderr}`);
    const compare = (form, result) => {
      try {
        assertEquals(result, clean);
      } catch (error) {
        faults.push(`${reader} with ${form}: ${error.message.slice(0, 700)}`);
      }
    };
    for (const [form, save] of Object.entries(FORMS)) {
      const [content, rename] = save(text, READERS[reader]) ?? [];
      if (form === "no last newline" && CUT_WITHOUT_NEWLINE.includes(reader)) continue;
      if (form === "spaces and accents" && NAME_NEIGHBOURS.includes(reader)) {
        const moved = Object.entries(sample.files).map(([name, it]) => [rename(name), it]);
        sample.files = { ...sample.files, ...Object.fromEntries(moved) };
      }
      if (content) compare(form, await resultOf(sample, content, rename?.(target)));
    }
    compare("a pipe", await resultOf(sample, text, target, true));
  }
  assert(faults.length === 0, faults.join("\n"));
});

testAlone(import.meta.url, "UTF-16 and binary files get a message that names them", async () => {
  for (const sample of samples()) {
    const utf16 = Buffer.from(`\ufeff${sample.files[sample.target]}`, "utf16le");
    for (const content of [utf16, utf16.subarray(2), gzipSync(utf16)]) {
      const { status, stdout, stderr } = await resultOf(sample, content);
      // `crashes` reads whatever a folder holds, and lists what it passed over.
      if (sample.words[0] === "crashes") assertMatch(stdout, /holds no report/);
      else {assert(
          status === 2 && stderr.includes(sample.target),
          `${sample.reader}: ${stdout}${stderr}`,
        );}
    }
  }
});

testWithBinary("another locale and time zone change no result", async () => {
  const settings = [{ LC_ALL: "C", TZ: "UTC" }, { LC_ALL: "tr_TR.UTF-8", TZ: "Europe/Paris" }];
  for (const { reader, words, files } of samples()) {
    using folder = new TemporaryFolder();
    writeFiles(folder.path, files);
    const results = [];
    for (const env of settings) {
      const { status, stdout } = await runProny(words, { cwd: folder.path, env });
      const written = folder.list().filter((name) => /^out_jobs|\.html$/.test(name));
      results.push([status, stdout, ...written.map((name) => folder.read(name))]);
    }
    assertEquals(results[0][0], 0, reader);
    assertEquals(results[1], results[0], reader);
  }
});
