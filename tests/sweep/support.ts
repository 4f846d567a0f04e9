/** A folder with the shipped examples, a campaign in it, and the sweep's own folder `out`. */

// @ts-types="@types/d3-dsv"
import { csvParse } from "d3-dsv";
import { assertEquals } from "@std/assert";
import { readTextTree } from "../../lib/base/io/text_tree.ts";
import { inProject, runProny, spawnProny, TemporaryFolder } from "../support/prony.ts";

/** One actor that sleeps for its first argument, after doing what that word says. */
export const PROGRAM = `import { factor } from "./factor.ts";
export default function (sim) {
  const [word, seconds = word] = sim.args;
  if (word === "crash") Deno.kill(Deno.pid, "SIGSEGV");
  if (word === "throw") throw new Error("mine");
  if (word === "leave") Deno.exit(0);
  if (word === "edit") Deno.writeTextFileSync("factor.ts", "export const factor = 3;");
  if (word === "grow") globalThis.kept = new Uint8Array(4e8).fill(1);
  if (word === "spin" || word === "grow") {
    console.error("spinning");
    for (;;);
  }
  sim.spawn("sleeper", "node-0", (actor) => actor.sleep(factor * Number(seconds)));
}`;

export class Study extends TemporaryFolder {
  constructor() {
    super();
    for (const [name, text] of readTextTree(inProject("fixtures/examples"))) this.write(name, text);
    this.write("program.ts", PROGRAM);
    this.write("factor.ts", "export const factor = 2;");
  }

  campaign(command, args, matrix = {}, more = {}) {
    this.write("campaign.json", JSON.stringify({ command, args, matrix, ...more }, null, 1));
  }

  /** Of `program.ts`, once for each word. */
  programCampaign(word) {
    this.campaign("run", ["-p", "flat.xml", "program.ts", "--", "{word}"], { word });
  }

  start(flags = [], options = {}) {
    const words = ["sweep", "campaign.json", "-o", "out", ...flags];
    return spawnProny(words, { cwd: this.path, ...options });
  }

  async sweep(status = 0, flags = [], options = {}) {
    const outcome = await this.start(flags, options).finished;
    assertEquals(outcome.status, status, outcome.stdout + outcome.stderr);
    return outcome;
  }

  async byHand(...words) {
    const outcome = await runProny(words, { cwd: this.path });
    assertEquals(outcome.status, 0, outcome.stderr);
    return outcome.stdout;
  }

  rows(folder = "out") {
    return [...csvParse(this.read(`${folder}/results.csv`))];
  }

  column(name) {
    return this.rows().map((row) => row[name]);
  }

  /** For each run, what would differ if it had been done again. */
  marks() {
    return this.column("run").map((run) => this.read(`out/runs/${run}/process.json`));
  }

  /** The process of a run that has reached its endless loop, if one has. */
  spinner() {
    try {
      const run = this.list("out/runs")
        .find((run) => this.read(`out/runs/${run}/log.txt`).includes("spinning"));
      return run && JSON.parse(this.read(`out/runs/${run}/process.json`));
    } catch {
      return undefined;
    }
  }
}
