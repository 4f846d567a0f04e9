/** This user's private folder of runs on this host, and the names of a run's files in it. */

export const RECORDING_SUFFIX = ".rec";
/** Of the file that holds the inspector's secret address. */
export const ADDRESS_SUFFIX = ".address";

/** Not TMPDIR, which Slurm sets for each job: a run must be found from any shell. */
const NODE_LOCAL_PARENTS = ["/tmp", "/dev/shm"];
const RUN_FILE_NAME = /^prony-(\d+)-(\d+)\.\w+$/;
const START_TICKS_FIELD = 19;

/** A pid is used again, but never with the same start time before the host reboots. */
export interface ProcessKey {
  readonly pid: number;
  readonly startTicks: number;
}

export interface RunFile extends ProcessKey {
  readonly path: string;
}

/** Nothing if no such process runs, or if the system does not tell. */
export function processKey(pid: number): ProcessKey | undefined {
  const status = readSystemFile(`/proc/${pid}/stat`);
  // The fields follow the program's name, which may hold anything.
  const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
  const hasEnded = status === "" || fields[0] === "Z" || fields[0] === "X";
  return hasEnded ? undefined : { pid, startTicks: Number(fields[START_TICKS_FIELD]) };
}

export function isAlive({ pid, startTicks }: ProcessKey): boolean {
  return processKey(pid)?.startTicks === startTicks;
}

/** Differs between hosts, and after a reboot. */
export function bootId(): string {
  return readSystemFile("/proc/sys/kernel/random/boot_id").trim();
}

/** Empty where the system has no such file. */
export function readSystemFile(path: string): string {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    return "";
  }
}

/** The folders that nobody else can enter, the best first. Each is created only when reached. */
export function* runFolders(creates: boolean): Generator<string, undefined> {
  const chosen = Deno.env.get("PRONY_RUN_DIR");
  for (const parent of chosen ? [chosen] : NODE_LOCAL_PARENTS) {
    const folder = `${parent}/prony-runs-${Deno.uid()}`;
    if (isPrivate(folder, parent, creates)) yield folder;
  }
}

function isPrivate(folder: string, parent: string, creates: boolean): boolean {
  try {
    if (creates) Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const parentMode = Deno.statSync(parent).mode ?? 0;
    const othersCanSwapIt = (parentMode & 0o022) !== 0 && (parentMode & 0o1000) === 0;
    const { isDirectory, uid, mode } = Deno.lstatSync(folder);
    return !othersCanSwapIt && isDirectory && uid === Deno.uid() && (mode! & 0o777) === 0o700;
  } catch {
    return false;
  }
}

export function runFile(folder: string, { pid, startTicks }: ProcessKey, suffix: string): string {
  return `${folder}/prony-${pid}-${startTicks}${suffix}`;
}

/** Where this process keeps its file of that kind, if any folder can be had. */
export function ownRunFile(suffix: string): string | undefined {
  const key = processKey(Deno.pid), folder = key && runFolders(true).next().value;
  return key && folder && runFile(folder, key, suffix);
}

/** The files of all runs, live or killed. */
export function runFilesIn(folder: string): RunFile[] {
  return [...Deno.readDirSync(folder)].flatMap(({ name }) => {
    const [, pid, startTicks] = RUN_FILE_NAME.exec(name) ?? [];
    if (pid === undefined) return [];
    return [{ path: `${folder}/${name}`, pid: Number(pid), startTicks: Number(startTicks) }];
  });
}
