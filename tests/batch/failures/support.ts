import { batch } from "../../../lib/mod.ts";
import { TemporaryFolder } from "../../support/prony.ts";

export const failed = (timestamp, resources) => ({ type: "machine_failed", timestamp, resources });
export const back = (timestamp, resources) => ({ type: "machine_available", timestamp, resources });

/**
 * Runs jobs, by default of one host and submitted at 0, on 2 hosts under `fcfs`. `rows` has each
 * attempt as `ID STATE SUBMIT START FINISH`, and `outages` the rows of that table.
 */
export async function simulate({ jobs, profiles, events, platform, files = {}, ...options }) {
  using folder = new TemporaryFolder();
  for (const [name, text] of Object.entries(files)) folder.write(name, text);
  const lines = events?.map((event) => JSON.stringify(event)).join("\n");
  const result = await batch({
    ...platform ? { platform: folder.write("platform.xml", platform) } : { hosts: 2 },
    scheduler: "fcfs",
    workloads: [{
      nb_res: 2,
      jobs: jobs.map((job, at) => ({ id: at + 1, subtime: 0, res: 1, profile: "p", ...job })),
      profiles: { p: { type: "delay", delay: 100 }, ...profiles },
    }],
    events: lines === undefined ? [] : [folder.write("events", lines)],
    export: folder.file("out"),
    ...options,
  });
  const cellsOf = (name) =>
    folder.list().includes(name)
      ? folder.read(name).trimEnd().split("\n").slice(1).map((line) => line.split(","))
      : [];
  const date = (text) => text && Number(Number(text).toFixed(3));
  return {
    ...result,
    rows: cellsOf("out_jobs.csv").map((row) =>
      [row[0], row[7].replace("COMPLETED_", ""), ...[3, 8, 10].map((at) => date(row[at]))].join(" ")
    ),
    outages: cellsOf("out_outages.csv").map(([start, end, ...rest]) =>
      [date(start), date(end), ...rest].join()
    ),
  };
}
