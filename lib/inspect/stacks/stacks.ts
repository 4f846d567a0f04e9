/** The stacks of one process at one moment. */

/** A function on the stack. Several share one site where the compiler has inlined them. */
export interface Call {
  readonly name: string;
  /** `FILE` or `FILE:LINE`. */
  readonly place?: string;
}

/** A place in the code. All stacks that pass through it share one object, which is named once. */
export interface Site {
  /** Absent in a simulation, whose frames come with their names. */
  readonly code?: NativeCode;
  /** Found by searching the stack, with no proof that it is the caller. */
  readonly isProbable?: boolean;
  /** Innermost first. Empty until it is named. */
  calls: readonly Call[];
}

export interface NativeCode {
  readonly module: string;
  /** The module's `SIZE-SECONDS`, which tells it from another build. */
  readonly stamp: string;
  /** As addr2line takes them. The start is 0 where it is unknown. */
  readonly offset: number;
  readonly functionStart: number;
}

export interface Thread<Frame = Site> {
  readonly id: number;
  readonly name: string;
  /** `running`, `waiting` in the kernel, or `unanswered`. */
  readonly state: string;
  /** Whether the stack reaches the function in which the thread began. */
  readonly isWhole: boolean;
  /** Innermost first. */
  readonly sites: Frame[];
}

export interface ProcessStacks<Frame = Site> {
  readonly host: string;
  readonly pid: number;
  readonly rank: number | undefined;
  readonly job: string | undefined;
  /** Without its folder. */
  readonly program: string;
  readonly threads: readonly Thread<Frame>[];
  /** Why it has no threads. */
  readonly fault?: string;
}

export function sitesOf(processes: readonly ProcessStacks[]): Set<Site> {
  const sites = new Set<Site>();
  for (const { threads } of processes) {
    for (const thread of threads) for (const site of thread.sites) sites.add(site);
  }
  return sites;
}

/** The kernel marks a file that was removed, as by a new build. */
export function moduleName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).replace(/ \(deleted\)$/, "");
}

export function rankIn(text: string | undefined): number | undefined {
  return /^\d{1,15}$/.test(text ?? "") ? Number(text) : undefined;
}

export function describeCall({ name, place }: Call): string {
  return place === undefined ? name : `${name} at ${place}`;
}

/** As addr2line takes it. */
export function hexadecimal(offset: number): string {
  return `0x${offset.toString(16)}`;
}
