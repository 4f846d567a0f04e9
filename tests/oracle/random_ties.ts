/** Batch runs with round dates, in which submissions, ends and control messages coincide. */

import { Random } from "../support/random.ts";

/** prony's built-in policies, and batsched's names for them. */
export const VARIANTS: Record<string, string> = {
  fcfs: "fcfs_fast",
  filler: "filler",
  easy: "easy_bf",
  conservative: "conservative_bf",
  sequencer: "sequencer",
};

export interface BatchCase {
  /** A key of `VARIANTS`, or a variant with which batsched also schedules for prony. */
  readonly policy: string;
  /** Those that both simulators take. */
  readonly flags: readonly string[];
  readonly files: Record<string, string>;
}

export function randomTies(seed: number): BatchCase {
  const random = new Random(seed), isWide = random.chance(0.05);
  const hostCount = isWide ? random.integer(300, 600) : random.pick([2, 4, 8, 12, 16]);
  const policy = isWide ? random.pick(["fcfs", "filler"]) : random.pick([
    ...["fcfs", "filler", "easy", "conservative"].flatMap((name) => [name, name, name]),
    ...["sequencer", "killer", "killer2", "sleeper"],
  ]);
  const files: Record<string, string> = {
    "platform.xml": platform(random, hostCount),
    "workload.json": JSON.stringify(workload(random, hostCount, isWide)),
  };
  const flags = ["-p", "platform.xml", "-w", "workload.json"];
  if (policy === "sleeper" || random.chance(0.3)) flags.push("-E");
  if (!isWide && random.chance(0.2)) {
    // The same dates twice over. Ids differ, since rows are told apart by them.
    const twin = JSON.parse(files["workload.json"]!);
    for (const job of twin.jobs) job.id += 1000;
    files["twin.json"] = JSON.stringify(twin);
    flags.push("-w", "twin.json");
  }
  return { policy, flags, files };
}

function platform(random: Random, hostCount: number): string {
  const [bandwidth, latency, backbone] = random.pick([
    ["125MBps", "50us", 'bb_bw="2.25GBps" bb_lat="500us"'],
    ["1GBps", "10us", ""],
    ["10GBps", "0s", ""],
    ["1000EBps", "0s", ""],
    ["1GBps", "0.125s", ""],
  ]);
  const precisions = ["surf/precision", "maxmin/precision"].filter(() => random.chance(0.15))
    .map((key) => `<prop id="${key}" value="1e-13"/>`).join("");
  const network = `bw="${bandwidth}" lat="${latency}" ${backbone}`;
  const power = `<prop id="wattage_per_state" value="100:100:200,10:10:10,100:100:100,125:125:125"/>
      <prop id="sleep_pstates" value="1:2:3"/>`;
  const speeds = 'speed="1Gf,1f,0.1f,0.01f"';
  const front = random.chance(0.7)
    ? `<cluster id="front" prefix="master" suffix="" radical="0-0" router_id="door" ${speeds}
        ${network}><prop id="role" value="master"/>${power}</cluster>`
    : `<zone id="front" routing="Full">
        <host id="door" ${speeds}><prop id="role" value="master"/>${power}</host></zone>`;
  return `<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">${precisions && `<config>${precisions}</config>`}
  <zone id="site" routing="Full">
    <cluster id="nodes" prefix="n" suffix="" radical="0-${hostCount - 1}" router_id="switch"
      ${speeds} ${network}>${power}</cluster>
    ${front}
    <link id="trunk" bandwidth="${bandwidth}" latency="${latency}"/>
    <zoneRoute src="nodes" dst="front" gw_src="switch" gw_dst="door">
      <link_ctn id="trunk"/>
    </zoneRoute>
  </zone>
</platform>
`;
}

function workload(random: Random, hostCount: number, isWide: boolean) {
  const unit = random.pick([1, 10, 60, 3600, 86400]), profiles: Record<string, unknown> = {};
  const kinds = random.pick([
    ["delay"],
    ["delay"],
    ["compute"],
    ["delay", "compute", "sequence"],
    ["delay", "compute", "exchange", "sequence"],
  ]);
  const addProfile = (kind: string, units: number): string => {
    const name = `${kind}-${units}`, seconds = units * unit;
    const step = (stepUnits: number) => addProfile(random.pick(["delay", "compute"]), stepUnits);
    const com = kind === "exchange" ? 125e6 * unit / 16 : 0;
    profiles[name] ??= kind === "delay"
      ? { type: "delay", delay: seconds || unit }
      : kind === "sequence"
      ? { type: "composed", seq: [step(1), step(Math.max(1, units - 1))] }
      : { type: "parallel_homogeneous", cpu: seconds * 1e9, com };
    return name;
  };
  let date = random.pick([0, unit]);
  const jobs = Array.from({ length: isWide ? 700 : random.integer(4, 40) }, (_, index) => {
    date += unit * (isWide ? +random.chance(0.02) : random.pick([0, 0, 1, 1, 2]));
    const units = isWide ? random.integer(5, 20) : random.integer(random.chance(0.2) ? 0 : 1, 6);
    return {
      id: index + 1,
      subtime: date,
      res: random.integer(1, isWide ? 2 : random.pick([2, hostCount])),
      walltime: unit * Math.max(1, units + random.pick([-1, 0, 1, 5, 5, 5])),
      profile: addProfile(random.pick(kinds), units),
    };
  });
  return { nb_res: hostCount, jobs, profiles };
}
