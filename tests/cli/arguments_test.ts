import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { parseArguments } from "../../lib/base/flags/arguments.ts";
import { choice, onlyOperand, requiredValue, wholeNumber } from "../../lib/base/flags/values.ts";

const OPTIONS = [
  { name: "platform", short: "p", value: "FILE", help: "" },
  { name: "ranks", short: "n", value: "N", help: "" },
  { name: "cfg", value: "KEY:VALUE", repeatable: true, help: "" },
  { name: "json", help: "" },
  { name: "no-backtrace", help: "" },
  { name: "help", short: "h", help: "" },
];

const parse = (...words) => parseArguments("replay", words, OPTIONS);
const assertRefused = (action, message) => assertThrows(action, InputError, message);

Deno.test("a value may follow its flag or be attached to it, and stays text", () => {
  for (const words of [["-n", "08"], ["-n08"], ["-n=08"], ["--ranks", "08"], ["--ranks=08"]]) {
    assertEquals(parse(...words).value("ranks"), "08");
  }
  assertEquals(parse("--platform=-é =.xml").value("platform"), "-é =.xml");
  assertEquals(parse("--platform", "true").value("platform"), "true");
});

Deno.test("a repeatable flag keeps every value, in order", () => {
  const args = parse("--cfg=a/b:0:1;2:3", "trace", "--cfg", "c:d=e");
  assertEquals([args.values("cfg"), args.operands], [["a/b:0:1;2:3", "c:d=e"], ["trace"]]);
});

Deno.test("a switch takes no value, and its name may start with no-", () => {
  const args = parse("--json", "1e3", "--no-backtrace", "-");
  assertEquals([args.has("json"), args.has("no-backtrace")], [true, true]);
  assertEquals(args.operands, ["1e3", "-"]);
});

Deno.test("what is not given is absent", () => {
  const args = parse();
  assertEquals(OPTIONS.filter(({ name }) => args.has(name)), []);
  assertEquals([args.value("ranks"), args.values("cfg"), args.operands], [undefined, [], []]);
});

Deno.test("every word after -- is an operand", () => {
  const args = parse("a", "--", "--json", "--", "-h");
  assertEquals([args.operands, args.has("json")], [["a", "--json", "--", "-h"], false]);
});

Deno.test("a flag without its value is refused", () => {
  for (const words of [["-n"], ["--ranks="], ["--ranks", "--json"], ["-n", "--"]]) {
    assertRefused(() => parse(...words), "--ranks needs a value");
  }
  assertRefused(() => parse("--ranks", ""), "--ranks needs a value");
  assertRefused(() => parse("-n", "-1"), "write a negative value as --FLAG=-1");
});

Deno.test("a switch with a value is refused, since --json=no would turn it on", () => {
  assertRefused(() => parse("--json=no"), "--json takes no value");
});

Deno.test("a flag that takes one value is refused when given two", () => {
  assertRefused(() => parse("-p", "a", "--platform=b"), `given as both "a" and "b"`);
});

Deno.test("a mistyped flag is refused with the nearest one", () => {
  assertRefused(() => parse("--platfrom=a"), `"--platfrom", did you mean "--platform"?`);
  assertRefused(() => parse("-platform", "a"), `"-platform", did you mean "--platform"?`);
  assertRefused(() => parse("-x"), `Unknown flag "-x". "prony replay --help" lists`);
  for (const flag of ["--no-json", "--constructor", "--__proto__", "--cfg.a", "--_", "-5", "--p"]) {
    assertRefused(() => parse(flag), `Unknown flag "${flag}"`);
  }
});

Deno.test("help is given whatever else is wrong", () => {
  assertEquals(parse("--odd", "-n", "-h").has("help"), true);
});

Deno.test("a whole number is digits alone, within its range", () => {
  assertEquals([wholeNumber(parse("-n64"), "ranks"), wholeNumber(parse(), "ranks")], [
    64,
    undefined,
  ]);
  assertEquals(wholeNumber(parse("-n0"), "ranks", 0), 0);
  for (const text of ["0", "-1", "1.5", "1e3", "0x10", " 4", "four", "9".repeat(20)]) {
    assertRefused(
      () => wholeNumber(parse(`--ranks=${text}`), "ranks"),
      `at least 1, not "${text}"`,
    );
  }
});

Deno.test("a choice is one of its words", () => {
  const read = (word) => choice(parse("-p", word), "platform", ["torus", "dragonfly"]);
  assertEquals(read("torus"), "torus");
  assertRefused(() => read("tours"), `one of torus, dragonfly, not "tours", did you mean "torus"?`);
});

Deno.test("a missing flag, a missing operand and a spare operand are named", () => {
  assertEquals(requiredValue(parse("-p", "a"), "platform", "FILE"), "a");
  assertRefused(() => requiredValue(parse(), "platform", "FILE"), "add --platform FILE");
  assertEquals(onlyOperand(parse("a"), "TRACE"), "a");
  assertRefused(() => onlyOperand(parse(), "TRACE"), "Missing TRACE");
  assertRefused(() => onlyOperand(parse("a", "b"), "TRACE"), `one TRACE, but found 2: "a", "b"`);
});

Deno.test("verbatim words may be empty or look like flags, and switches may share a dash", () => {
  const options = [
    { name: "start", alias: "WS", value: "A B", verbatimWords: 2, repeatable: true, help: "" },
    { name: "energy", short: "E", help: "" },
    { name: "quiet", short: "q", help: "" },
  ];
  const args = parseArguments("batch", ["--WS", "", "-q", "x", "--start=a", "b", "-qE"], options);
  assertEquals([args.values("start"), args.operands], [["", "-q", "a", "b"], ["x"]]);
  assertEquals([args.has("energy"), args.has("quiet")], [true, true]);
  assertRefused(() => parseArguments("batch", ["--WS", "a"], options), "write --start A B");
  assertRefused(() => parseArguments("batch", ["-qx"], options), 'Unknown flag "-qx"');
});
