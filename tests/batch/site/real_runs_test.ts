import { assert, assertEquals } from "@std/assert";
import { batch, check } from "../../../lib/mod.ts";
import { inProject } from "../../support/prony.ts";

/** Runs of Debian's Slurm 22.05.8, with the jobs that ran and their mean wait, pauses included. */
const RUNS = [
  ["sites/crowded", 60, 29.6],
  ["sites/licences", 56, 37.1],
  ["sites/options", 56, 22.4],
  ["examples/site", 154, 80.1],
  ["sites/preemption", 77, 46],
  ["sites/linear", 55, 37.4],
  ["sites/suspend", 55, 33.6],
];

for (const [folder, jobs, meanSeconds] of RUNS) {
  Deno.test(`the mean wait of ${folder} is within 15 % of the real one`, async () => {
    const { logWaits } = await batch({ site: inProject("fixtures", folder), onWarning() {} });
    assertEquals([logWaits.jobs, Math.round(10 * logWaits.real.mean) / 10], [jobs, meanSeconds]);
    assert(
      Math.abs(logWaits.simulated.mean / meanSeconds - 1) <= 0.15,
      `${logWaits.simulated.mean}`,
    );
  });
}

Deno.test("check tells a site's folder and its slurm.conf, and lists what is not modelled", async () => {
  const files = ["site-1", "site-1/slurm.conf"].map((name) => inProject("fixtures", name));
  const result = await check({ files });
  assertEquals(result.files.map(({ kind }) => kind), ["site", "Slurm configuration"]);
  for (const { description } of result.files) {
    const omitted = description.filter(([label]) => label === "not modelled");
    assertEquals(
      omitted.map(([, text]) => text.split(" ")[0]),
      ["MaxJobCount", "MaxArraySize", "KillWait"],
    );
  }
});
