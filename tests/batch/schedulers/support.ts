import { assertEquals } from "@std/assert";
import type { Random } from "../../support/random.ts";
import { runProny, type TemporaryFolder } from "../../support/prony.ts";

/** Delay jobs in bursts, some too large, without walltime, or longer than their walltime. */
export function randomJobs(random: Random, count: number, hostCount: number) {
  let subtime = 0;
  return Array.from({ length: count }, (_, id) => {
    const seconds = random.integer(1, 40);
    subtime += random.chance(0.4) ? 0 : random.integer(1, 12);
    return {
      id,
      subtime,
      seconds,
      res: Math.round(random.magnitude(1, hostCount * 1.1)),
      walltime: random.chance(0.03) ? undefined : Math.max(1, seconds + random.integer(-5, 30)),
    };
  });
}

export function writeWorkload(folder: TemporaryFolder, jobs, profileOf = delay): string {
  const profiles = Object.fromEntries(jobs.map((job) => [`p${job.id}`, profileOf(job)]));
  const listed = jobs.map(({ seconds: _, ...job }) => ({ ...job, profile: `p${job.id}` }));
  return folder.write("jobs.json", JSON.stringify({ nb_res: 1, jobs: listed, profiles }));
}

function delay({ seconds }) {
  return { type: "delay", delay: seconds };
}

export function batch(folder: TemporaryFolder, ...args: string[]) {
  return runProny(["batch", "-q", "-w", "jobs.json", ...args], { cwd: folder.path });
}

export async function goodBatch(folder: TemporaryFolder, ...args: string[]) {
  const outcome = await batch(folder, ...args);
  assertEquals(outcome.status, 0, `${args.join(" ")}\n${outcome.stderr}`);
  return outcome;
}

/** For files with no comma inside a field. */
export function rowsOf(folder: TemporaryFolder, name: string): Record<string, string>[] {
  const [header, ...lines] = folder.read(name).trim().split("\n").map((line) => line.split(","));
  return lines.map((line) => Object.fromEntries(header.map((column, at) => [column, line[at]])));
}

/** Eight hosts like those of `--hosts`, whose messages to the master take 1.2 ms. */
export const DISTANT_MASTER = `<platform version="4.1"><zone id="site" routing="Full">
  <cluster id="all" prefix="n" suffix="" radical="0-8" speed="1Gf,1f,0.1f,0.01f"
           bw="1GBps" lat="100us" bb_bw="10GBps" bb_lat="1ms">
    <prop id="wattage_per_state" value="100:100:200,10:10:10,100:100:100,125:125:125"/>
    <prop id="sleep_pstates" value="1:2:3"/>
  </cluster></zone></platform>`;
