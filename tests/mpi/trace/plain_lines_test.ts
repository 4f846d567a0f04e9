import { assert, assertEquals } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { Random } from "../../support/random.ts";
import { readFiles } from "./support.ts";

const NAMES = [
  "send",
  "isend",
  "recv",
  "irecv",
  "compute",
  "wait",
  "waitall",
  "iwait",
  "waitAny",
  "icompute",
  "Ssend",
  "comp",
  "sendRecv",
];
const ODD_NUMBERS = ["2", "60", "007", "999999999", "4294967297", "-1", "1.5", "2e3", "", "1x"];

function randomLine(random: Random, rank: number) {
  const oddly = (usual: unknown, odd: unknown[]) => random.chance(0.02) ? random.pick(odd) : usual;
  const name = oddly(random.pick(NAMES.slice(0, 7)), NAMES);
  const numbers = name === "compute"
    ? [random.pick([random.integer(0, 1e9), random.fraction().toFixed(6), "1.25e+07", "3E-2"])]
    : name === "waitall"
    ? []
    : name === "wait"
    ? [random.integer(0, 1), random.integer(0, 1), random.integer(0, 99)]
    : [random.integer(0, 1), random.integer(0, 99), random.integer(0, 1e6), random.integer(0, 59)];
  const words = [oddly(rank, ["", `0${rank}`, 4294967296 + rank]), name, ...numbers]
    .map((word, index) => index < 2 ? word : oddly(word, ODD_NUMBERS));
  return words.map((word) => word + oddly(" ", ["  ", "\t", ""])).join("").slice(0, -1) +
    oddly("", [" ", "\r", " 1", " # note"]);
}

function outcome(files: Record<string, string>) {
  try {
    return readFiles(files);
  } catch (error) {
    assert(error instanceof InputError);
    return error.message.replaceAll(/\S*\//g, "");
  }
}

Deno.test("a line means the same with two blanks at its end, which no plain line has", () => {
  let readCount = 0;
  for (let seed = 0; seed < 300; seed++) {
    const random = new Random(seed), isMerged = random.chance(0.5);
    const ranks = [0, 1].map((rank) => Array.from({ length: 4 }, () => randomLine(random, rank)));
    const [plain, padded] = ["\n", "  \n"].map((end) => {
      const [a, b] = ranks.map((lines) => lines.map((line) => line + end).join(""));
      const first = `0 send 1 0 1 0${end}`;
      return outcome(isMerged ? { merged: first + a + b } : { list: "a\nb\n", a: first + a, b });
    });
    assertEquals(plain, padded, `seed ${seed}`);
    if (typeof plain !== "string") readCount++;
  }
  assert(readCount > 50 && readCount < 250, "both good and bad traces were tried");
});
