import { assertEquals, assertStringIncludes } from "@std/assert";
import { run } from "../support/process.ts";
import { runProny, testWithBinary } from "../support/prony.ts";
import { AnswersFolder } from "./answers_support.ts";

/** What is typed before the tab, and what the line then is. The folder holds only p.xml. */
const CASES = [
  ["rou", "route"],
  ["replay --perf", "replay --perfetto"],
  ["replay --watchd", "replay --watchdog"],
  ["replay --dialect cu", "replay --dialect current"],
  ["replay --dialect=cu", "replay --dialect=current"],
  ["replay -p p.", "replay -p p.xml"],
  ["check p.", "check p.xml"],
  ["route --bytes p.", "route --bytes p."],
  ["completions fi", "completions fish"],
  ["help rou", "help route"],
];

/** Types each line into an interactive shell, where `prony` is a function that shows its words. */
const TYPIST = `
import os, pty, re, sys
pid, terminal = pty.fork()
if pid == 0: os.execvp(sys.argv[1], sys.argv[1].split() + sys.argv[2].split())
def enter(line):
    os.write(terminal, line.encode() + b"\\n")
    seen = b""
    while not (found := re.search(rb"<<(.*)>>", seen)): seen += os.read(terminal, 4096)
    return found[1].decode().replace(" =", "=")
enter(sys.argv[3] + '; source ./script; prony() { printf "<%s>\\\\n" "<$*>"; }; prony')
for typed in sys.argv[4:]: print(enter("prony " + typed + "\\t"))
`;

for (
  const [shell, flags, setup] of [["bash", "--norc -i", ":"], [
    "zsh",
    "-f -i",
    "autoload compinit; compinit -u -D",
  ]]
) {
  testWithBinary(`${shell} completes commands, flags, values and files`, async () => {
    using folder = new AnswersFolder();
    folder.write("script", await folder.succeed("completions", shell));
    const typed = CASES.map(([before]) => before);
    const { stdout, stderr } = await run(["python3", "-c", TYPIST, shell, flags, setup, ...typed], {
      cwd: folder.path,
      env: { HOME: folder.path, TERM: "dumb" },
      timeoutSeconds: 30,
    });
    assertEquals(stdout.trimEnd().split("\n"), CASES.map(([, after]) => after), stderr);
  }, [shell, "python3"]);
}

testWithBinary("fish completes commands, flags, values and files", async () => {
  using folder = new AnswersFolder();
  folder.write("script", await folder.succeed("completions", "fish"));
  const script = `source ./script; for typed in $argv
    echo (complete -C "prony $typed" | string split -f1 \\t); end`;
  const { stdout, stderr } = await run([
    "fish",
    "--no-config",
    "-c",
    script,
    ...CASES.map(([before]) => before),
  ], {
    cwd: folder.path,
    env: { HOME: folder.path },
  });
  const offers = CASES.map(([before, after]) => before === after ? "" : after.split(" ").at(-1));
  assertEquals([stdout, stderr], [`${offers.join("\n")}\n`, ""]);
}, ["fish"]);

testWithBinary("another shell is status 2", async () => {
  const { status, stderr } = await runProny(["completions", "powershell"]);
  assertEquals(status, 2);
  assertStringIncludes(stderr, "choose among bash, zsh, fish");
});
