import { assertEquals, assertThrows } from "@std/assert";
import { parseArguments } from "../../../lib/base/flags/mod.ts";
import { withConfig, writeConfig } from "../../../lib/batch/batsim5/config_file.ts";
import { BATSIM_5_OPTIONS, readBatsim5Options } from "../../../lib/batch/batsim5/flags.ts";
import { isBatsim5Command } from "../../../lib/batch/batsim5/invocation.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";

const parse = (words: readonly string[]) =>
  parseArguments("batch", withConfig(words, BATSIM_5_OPTIONS), BATSIM_5_OPTIONS);
const read = (...words: string[]) => readBatsim5Options(parse(words));

Deno.test("the flags tell a command of Batsim 5 from one of Batsim 4", () => {
  const five = [
    ["-l", "a.so", ""],
    ["-s", "tcp://h:1", ""],
    ["-s", "tcp://h:1", "{}", "-q"],
    ["--config=a.toml"],
    ["-r", "h", "storage", "--scheduler", "easy"],
    ["--scheduler", inProject("fixtures/recordings/three-jobs-batsim5-v1.jsonl")],
    ["--batsim", "5"],
  ];
  const four = [
    [],
    ["-s", "tcp://h:1"],
    ["-s", "tcp://h:1", "-E", "-r", "h:storage", "-w", "a"],
    ["--sched-cfg", "-l"],
    ["--scheduler", inProject("fixtures/recordings/three-jobs-v1.jsonl")],
    ["--energy", "--add-role-to-hosts=h:storage", "--batsim=4"],
  ];
  assertEquals([...four, ...five].filter((words) => isBatsim5Command(words)), five);
});

Deno.test("a flag takes all the files and roles that follow it", () => {
  const options = read(..."-w a b -r h storage g master -w c --ee e f -S ipc://x init".split(" "));
  assertEquals(
    [options.workloads, options.addRoleToHosts, options.events, options.schedCfgFile],
    [["a", "b", "c"], ["h:storage", "g:master"], ["e", "f"], "init"],
  );
});

Deno.test("a configuration file gives what the command line does not, in TOML or INI", () => {
  using folder = new TemporaryFolder();
  const toml = `# a study\r\nplatform = "p.xml"\r\nworkload = [\r\n "a b.json",\r\n "c]"\r\n]\r\n` +
    `edc-library-str=["x.so", '{"format_json": true}'] # JSON\r\nenergy-host=true\r\nmmax=3\r\n`;
  const ini = `[default]\n; a study\nplatform=p.xml\nworkload="a b.json" "c]"\nverbosity=0\n` +
    `edc-library-str="x.so" "{\\"format_json\\": true}"\nenergy-host=true\nquiet=false\n`;
  const flags = ["-p", "p.xml", "-w", "a b.json", "c]", "-l", "x.so", '{"format_json": true}'];
  const typed = [...flags, "--energy-host", "--mmax", "8"], expected = read(...typed);
  for (const [name, text] of [["a.toml", toml], ["a.ini", ini]] as const) {
    assertEquals(read("-c", folder.write(name, text), "--mmax", "8"), expected);
    writeConfig(folder.file(name), parse(typed), BATSIM_5_OPTIONS);
    assertEquals(read("-c", folder.file(name)), expected);
  }
  const mistyped = folder.write("b.toml", 'mmax=1\nplatfrom="p"');
  assertThrows(() => read("-c", mistyped), Error, 'b.toml:2: Cannot set "platfrom"');
});

Deno.test("a configuration file may have comments in a list, and texts of several lines", () => {
  using folder = new TemporaryFolder();
  const init = '{\n  "name": "it\'s [a] #1"\n}';
  for (const quotes of ["'''", '"""']) {
    const toml = `workload = [\n  "a", # Ann's [first]\n  # "b",\n  'c\\t', "d\\t",\n]\n` +
      `edc-library-str = ["x.so", ${quotes}\n${init}${quotes}]\nexport = ${quotes}o/${quotes}\n`;
    const { workloads, schedCfg, export: prefix } = read("-c", folder.write("a.toml", toml));
    assertEquals([workloads, schedCfg, prefix], [["a", "c\\t", "d\t"], init, "o/"]);
  }
});

Deno.test("link energy, two schedulers and none are refused", () => {
  assertThrows(() => read("-E", "-l", "a", ""), Error, "write --energy-host");
  assertThrows(() => read("-l", "a", "", "-s", "b", ""), Error, "a run has one scheduler");
  assertThrows(() => read("-l", "a", "", "-l", "b", ""), Error, 'both "a" and "b"');
  assertThrows(() => read("--energy-host"), Error, "Missing scheduler");
});
