/**
 * Makes one crash of all that tell of one death: a runtime, an MPI, a launcher, srun and prony.
 *
 * Each of them reports a process once. So the reports of each are paired with the deaths known so
 * far, by the surest sign first, and those that are left over are further deaths.
 */

import { agree, type Crash, describeSignal, PARENTS, SIGKILL, WITNESSES } from "./crash.ts";
import { fileName } from "./frame.ts";
import { stackKey } from "./top_frames.ts";

interface Sign {
  /** Equal for reports that may be of one process, and undefined if the sign is missing. */
  readonly of: (crash: Crash) => string | number | undefined;
  /** Whether it names the process. Other signs only keep the count right. */
  readonly isName?: boolean;
  readonly ignoresHost?: boolean;
}

const both = (a: unknown, b: unknown) =>
  a === undefined || b === undefined ? undefined : `${a} ${b}`;

const SIGNS: readonly Sign[] = [
  { of: (crash) => both(crash.rank, fateOf(crash)), isName: true },
  // A process may be killed while it reports another signal, or exit with a status after one.
  { of: ({ rank }) => rank, isName: true },
  { of: (crash) => both(hostOf(crash), fateOf(crash)) },
  { of: fateOf },
  { of: ({ status }) => status },
];
/** Slurm's name for a node need not be its host name. */
const SRUN_SIGNS: readonly Sign[] = [
  ...SIGNS,
  { ...SIGNS[0]!, ignoresHost: true },
  { of: fateOf, ignoresHost: true },
];

/** The signal, or for a death without one its cause. */
export function fateOf({ writer, signal, cause }: Crash): number | string {
  return signal ?? (writer === "recorder" ? SIGKILL : cause);
}

/** Equal for the logs of one job, such as its stdout and its stderr. */
export function jobOf({ file, job, isInOwnFile }: Crash): string {
  if (isInOwnFile && job !== undefined) return job;
  return /(?:^slurm-|\.[oe](?=\d)|\D(?=\d{5}))(\d+(?:_\d+)?)/.exec(fileName(file))?.[1] ??
    file.replace(/\.(std)?(out|err)(\.gz)?$/, "");
}

/** `crashes` holds no copies. Their most telling reports are filled in from the others. */
export function oneForEachDeath(crashes: readonly Crash[]): Crash[] {
  if (crashes.every(({ writer }) => writer === "prony")) return [...crashes];
  const fatal = crashes.filter(({ isSurvived, writer }) => !isSurvived && writer !== "slurmstepd");
  const byWriter = Map.groupBy(withoutRepeats(fatal), ({ writer }) => writer);
  // Where mpirun starts the ranks, srun's tasks are its daemons, which exit after them.
  const jobsOfMpirun = new Set(byWriter.get("mpirun")?.map(jobOf));
  const isDaemon = (task: Crash) => task.isPlainExit && jobsOfMpirun.has(jobOf(task));
  byWriter.set("srun", byWriter.get("srun")?.filter((task) => !isDaemon(task)) ?? []);
  let deaths: Crash[] = [];
  for (const writer of WITNESSES) {
    const reports = new Set(byWriter.get(writer)), untold = new Set(deaths);
    const signs = writer === "srun" ? SRUN_SIGNS : SIGNS;
    pair(reports, untold, { of: ({ pid }) => pid, isName: true }, isSamePid);
    for (const sign of signs) {
      pair(reports, untold, { ...sign, of: (crash) => both(jobOf(crash), sign.of(crash)) });
    }
    for (const sign of signs) pair(reports, untold, sign, isOwnFileOfJob);
    deaths = deaths.concat([...reports].filter(({ isPlainExit }) => !isPlainExit));
  }
  return deaths.concat(
    crashes.filter((crash) => crash.isSurvived || crash.writer === "slurmstepd"),
  );
}

/** Each thread that faults may report, and a log may be given twice. */
function withoutRepeats(crashes: readonly Crash[]): Crash[] {
  const isParent = ({ writer }: Crash) => PARENTS.some((parent) => parent === writer);
  const notices = Map.groupBy(
    crashes.filter(isParent),
    (crash) => `${jobOf(crash)} ${crash.rank}`,
  );
  const sights = new Map<string, number>();
  const isWithin = (key: string, most: number) =>
    sights.set(key, (sights.get(key) ?? 0) + 1).get(key)! <= most;
  return crashes.filter((crash) => {
    const { writer, host, pid, rank, registers, file } = crash;
    if (writer === "prony" || writer === "recorder" || registers !== undefined) return true;
    if (pid !== undefined) return isWithin(`${writer} ${host ?? file} ${pid}`, 1);
    if (rank === undefined || isParent(crash)) return true;
    // A rank dies again only in another step of the job, whose launcher then says so.
    const count = (who?: number) => notices.get(`${jobOf(crash)} ${who}`)?.length ?? 0;
    return isWithin(`${writer} ${file} rank ${rank}`, Math.max(1, count(rank) + count()));
  });
}

/** Takes the pairs that the sign finds out of both sets. */
function pair(
  reports: Set<Crash>,
  deaths: Set<Crash>,
  sign: Sign,
  isAllowed: (death: Crash, report: Crash) => boolean = () => true,
): void {
  if (reports.size === 0 || deaths.size === 0) return;
  const deathsBySign = Map.groupBy(deaths, sign.of);
  for (const [key, alike] of Map.groupBy(reports, sign.of)) {
    const candidates = key === undefined ? [] : deathsBySign.get(key) ?? [];
    const fits = (death: Crash, report: Crash) =>
      agree(death.pid, report.pid) && agree(death.rank, report.rank) &&
      (sign.ignoresHost || agree(hostOf(death), hostOf(report))) && isAllowed(death, report);
    const free = new Set(candidates), pairs = new Map<Crash, Crash>();
    for (const report of alike) {
      const death = free.values().find((death) => fits(death, report));
      if (death && free.delete(death)) pairs.set(report, death);
    }
    const paired = [...pairs.values()], [someReport] = pairs.keys();
    if (!someReport) continue;
    // Where the pairs could as well have been others, only what holds for all of them is kept.
    const rivalDeaths = [...paired, ...free.values().filter((death) => fits(death, someReport))];
    const rivals = alike.filter((report) => pairs.has(report) || fits(paired[0]!, report));
    const isSure = sign.isName ||
      (rivals.length === pairs.size && areAlike(rivalDeaths) && areAlike(rivals));
    const isLoose = !sign.isName && rivalDeaths.length > 1;
    const host = rivals.every(({ host }) => host === someReport.host) &&
        rivalDeaths.length === pairs.size
      ? someReport.host
      : undefined;
    for (const [report, death] of pairs) {
      if (isSure) fillIn(death, report, isLoose);
      else death.host ??= host;
      reports.delete(report);
      deaths.delete(death);
    }
    const unpaired = isSure ? [] : rivals.filter((report) => !pairs.has(report));
    for (const report of unpaired) {
      // Any of the rivals may be the one that left no other report.
      report.rank = report.pid = undefined;
      if (host === undefined) report.host = undefined;
    }
  }
}

function areAlike(crashes: readonly Crash[]): boolean {
  const keyOf = ({ frames, writer, message }: Crash) =>
    `${stackKey(frames)} ${writer === "glibc" ? message : ""}`;
  return new Set(crashes.map(keyOf)).size === 1;
}

function fillIn(death: Crash, report: Crash, isLoose: boolean): void {
  if (isLoose && (death.rank === undefined) !== (report.rank === undefined)) {
    death.isRankLoose = (death.pid ?? report.pid) !== undefined;
  }
  death.host ??= report.host;
  death.pid ??= report.pid;
  death.rank ??= report.rank;
  death.status ??= report.status;
  death.message ??= report.message;
  if (report.frames.length > 0 && (death.frames.length === 0 || death.isMixed && !report.isMixed)) {
    death.frames = report.frames;
    death.isMixed = report.isMixed;
  }
  // Only srun knows why a process was killed.
  if (report.signal === SIGKILL && death.cause === describeSignal(SIGKILL)) {
    death.cause = report.cause;
  }
}

/** Hosts and jobs use the same pids again. */
function isSamePid(death: Crash, report: Crash): boolean {
  return jobOf(death) === jobOf(report) || fateOf(death) === fateOf(report) ||
    (hostOf(death) !== undefined && hostOf(death) === hostOf(report));
}

/** A crash file or a debug file goes with any log, unless they name different jobs. */
function isOwnFileOfJob(death: Crash, report: Crash): boolean {
  const [own, other] = death.isInOwnFile ? [death, report] : [report, death];
  if (!own.isInOwnFile) return false;
  return agree(own.job, /^slurm-(\d+)\./.exec(fileName(other.file))?.[1]);
}

/** Tools differ in case and in the domain, and a launcher may give only an address. */
function hostOf({ host }: Crash): string | undefined {
  if (host === undefined || /^(localhost|[\d.]+)$/.test(host)) return undefined;
  return host.split(".")[0]!.toLowerCase();
}
