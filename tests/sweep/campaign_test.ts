import { assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { gzipSync } from "node:zlib";
import { InputError } from "../../lib/base/errors.ts";
import { Campaign } from "../../lib/sweep/campaign.ts";
import { TemporaryFolder } from "../support/prony.ts";

function combinationsOf(content, name = "c.json") {
  using folder = new TemporaryFolder();
  return [...new Campaign(folder.write(name, content)).combinations()]
    .map(({ parameters, words }) => [parameters, words]);
}

Deno.test("the last parameter changes fastest, and flags go before the program's words", () => {
  const args = ["p.ts", "--", "n={n}", "{other}"],
    matrix = { "--seed": [1, "2"], n: ["$&", "{n}"] };
  assertEquals(combinationsOf(JSON.stringify({ command: "run", args, matrix })), [
    [["1", "$&"], ["p.ts", "--seed=1", "--", "n=$&", "{other}"]],
    [["1", "{n}"], ["p.ts", "--seed=1", "--", "n={n}", "{other}"]],
    [["2", "$&"], ["p.ts", "--seed=2", "--", "n=$&", "{other}"]],
    [["2", "{n}"], ["p.ts", "--seed=2", "--", "n={n}", "{other}"]],
  ]);
});

Deno.test("a flag can be a switch, left out or repeated, and no matrix is one run", () => {
  const matrix = { "-x": [true, false, null, ["a", 1]] };
  assertEquals(combinationsOf(JSON.stringify({ command: "batch", matrix })), [
    [["true"], ["-x"]],
    [["false"], []],
    [[""], []],
    [["a 1"], ["-x=a", "-x=1"]],
  ]);
  assertEquals(combinationsOf('{"command": "batch", "args": ["-E"]}'), [[[], ["-E"]]]);
});

Deno.test("a campaign with a byte order mark and CRLF, or gzipped, is the clean one", () => {
  const text = '{"command": "run",\n"matrix": {"-p": ["é"]}}', expected = [[["é"], ["-p=é"]]];
  assertEquals(combinationsOf(`\ufeff${text.replace("\n", " \r\n\r\n")}\r\n`), expected);
  assertEquals(combinationsOf(gzipSync(text), "c.json.gz"), expected);
});

Deno.test("each fault of a campaign is told with its line", () => {
  const many = JSON.stringify(Array.from({ length: 400 }, (_, at) => at));
  const second = (text) => `{"command": "batch",\n${text}}`;
  for (
    const [text, expected] of [
      ["", ":1: Cannot read the JSON: the file is empty"],
      ["[]", ":1: A campaign must be an object"],
      ["{}", ':1: Missing "command"'],
      ['{\n"command": "bach"}', ':2: "command" must be one of batch, replay, run, did you mean'],
      [second('"args": [],'), ":2: Cannot read the JSON"],
      [second('"matirx": {}'), ':2: Unknown key "matirx", did you mean "matrix"?'],
      [second('"args": "-w a"'), ':2: "args" must be a list'],
      [second('"args": ["a",\n{}]'), ":3: Cannot use this as a word"],
      [second('"args": ["a\\u0000"]'), ":2: Cannot use this as a word"],
      [second('"args": [12345678901234567890]'), ":2: This number may lose digits"],
      [second('"matrix": {"--hosts": []}'), ':2: "--hosts" needs a list'],
      [second('"matrix": {"--hosts": 4}'), ':2: "--hosts" needs a list'],
      [second('"matrix": {"hosts": [4]}'), ':2: The parameter "hosts" changes nothing'],
      [second('"matrix": {"-a": [1],\n"-a": [2]}'), ':3: "-a" is given twice'],
      [second('"args": ["{run}"], "matrix": {"run": [1]}'), ':2: The results have a column "run"'],
      [second(`"matrix": {"-a": ${many}, "-b": ${many}}`), ":2: The matrix has 160000"],
    ]
  ) {
    assertStringIncludes(assertThrows(() => combinationsOf(text), InputError).message, expected);
  }
});
