/** Writes the lines that each runtime prints for one process, and groups logs made of them. */

import { formatCrashGroups } from "../../../lib/inspect/crashes/format.ts";
import { groupCrashes } from "../../../lib/inspect/crashes/groups.ts";
import { compressHosts, compressRanks } from "../../../lib/inspect/crashes/host_list.ts";
import { TemporaryFolder } from "../../support/prony.ts";

export interface Process {
  rank: number;
  /** Innermost first. Each is a letter, and `main` calls the last. */
  calls: string;
  /** Loaded at an address of its own, as a position-independent program is. */
  isMoved?: boolean;
}

export const hostOf = ({ rank }: Process) => `cn${rank >> 1}`;
const pidOf = ({ rank }: Process) => 700 + rank;
const lineOf = (name: string) => name.charCodeAt(0);
const hex = (number: number) => number.toString(16);
const libc = ({ rank }: Process, offset: number) => hex(0x7f0000000000 + rank * 2 ** 28 + offset);

function framesOf({ rank, calls, isMoved }: Process) {
  const base = isMoved ? 0x550000000000 + rank * 2 ** 28 : 0x400000;
  return [...calls, "main"].map((name) => {
    const line = lineOf(name);
    return { name, line, address: hex(base + 0x1000 + line * 16) };
  });
}

function glibcFrames(process: Process, space = ""): string[] {
  return [
    ...framesOf(process).map(({ name, address }) => `./gone(${name}+0x2c)${space}[0x${address}]`),
    `/lib64/libc.so.6(__libc_start_main+0x80)${space}[0x${libc(process, 0x28e40)}]`,
  ];
}

const trampoline = (process: Process) => `/lib64/libc.so.6(+0x3e6f0)[0x${libc(process, 0x3e6f0)}]`;

/** The report of a segmentation fault, in each format. */
export const WRITERS = {
  gfortran: (process: Process) => [
    "",
    "Program received signal SIGSEGV: Segmentation fault - invalid memory reference.",
    "",
    "Backtrace for this error:",
    `#0  0x${libc(process, 0x3e6ef)} in ???`,
    "\tat ./signal/../sysdeps/unix/sysv/linux/x86_64/libc_sigaction.c:0",
    ...framesOf(process).flatMap(({ name, line, address }, depth) => [
      `#${depth + 1}  0x${address} in ${name}`,
      `\tat app.src:${line}`,
    ]),
  ],
  intel: (process: Process) => {
    const row = (image: string, address: string, ...rest: string[]) =>
      [image.padEnd(17), address.toUpperCase().padStart(16, "0"), ...rest].join("  ");
    return [
      "forrtl: severe (174): SIGSEGV, segmentation fault occurred",
      "Image              PC                Routine            Line        Source",
      row("gone", "4a10da", "Unknown", "Unknown", "Unknown"),
      row("libpthread-2.28.s", libc(process, 0x12cf0), "Unknown", "Unknown", "Unknown"),
      ...framesOf(process).map((at) => row("gone", at.address, at.name, `${at.line}`, "app.src")),
      row("libc-2.28.so", libc(process, 0x3ad85), "__libc_start_main", "Unknown", "Unknown"),
    ];
  },
  python: (process: Process) => [
    "Fatal Python error: Segmentation fault",
    "",
    `Current thread 0x0000${libc(process, 0x740)} (most recent call first):`,
    ...framesOf(process).map(({ name, line }) =>
      `  File "app.src", line ${line} in ${name === "main" ? "<module>" : name}`
    ),
  ],
  ucx: (process: Process) => [
    `[${hostOf(process)}:${pidOf(process)}  :0:${pidOf(process)}] Caught signal 11 (Segmentation ` +
    "fault: address not mapped to object at address 0x18)",
    `==== backtrace (tid:    ${pidOf(process)}) ====`,
    ...[
      `/lib64/libucs.so.0(ucs_handle_error+0x2dc) [0x${libc(process, 0x80e9c)}]`,
      trampoline(process),
      ...glibcFrames(process, " "),
    ].map((frame, depth) => ` ${depth}  ${frame}`),
    "=================================",
  ],
  openMpi: (process: Process) =>
    [
      "*** Process received signal ***",
      "Signal: Segmentation fault (11)",
      "Signal code: Address not mapped (1)",
      ...[trampoline(process), ...glibcFrames(process)].map((at, depth) => `[ ${depth}] ${at}`),
      "*** End of error message ***",
    ].map((line) => `[${hostOf(process)}:00${pidOf(process)}] ${line}`),
  psm2: (process: Process) => [
    "",
    `gone:${pidOf(process)} terminated with signal 11 at PC=${framesOf(process)[0]!.address} ` +
    "SP=7ffd10.  Backtrace:",
    ...glibcFrames(process),
  ],
  prony: (process: Process) => [
    `prony:${pidOf(process)} terminated with signal 11 at PC=0x${framesOf(process)[0]!.address} ` +
    "SP=0x7ffd10. Backtrace:",
    ...framesOf(process).map(({ name, line }, depth) => `  #${depth} ${name} at app.src:${line}`),
    "cause: SIGSEGV",
    "format: 1",
    `host: ${hostOf(process)}`,
    `rank: ${process.rank}`,
  ],
  sanitizer: (process: Process) => [
    `==${pidOf(process)}==ERROR: AddressSanitizer: SEGV on unknown address 0x0`,
    ...framesOf(process).map((at, depth) => `    #${depth} ${at.name} app.src:${at.line}`),
    "",
    "SUMMARY: AddressSanitizer: SEGV",
  ],
};

export const srunLine = (process: Process, fate = "Segmentation fault (core dumped)") =>
  `srun: error: ${hostOf(process)}: task ${process.rank}: ${fate}`;

/** The letters of a group's frames, with `m` for `main`. A frame with a wrong line gives `!`. */
export function callsIn(frames: readonly string[]): string {
  return frames.map((frame) => {
    const name = frame.replace("<module>", "main"), line = /:(\d+)$/.exec(frame)?.[1];
    return line === undefined || Number(line) === lineOf(name) ? name[0] : "!";
  }).join("");
}

/** Each group is summed up as `COUNT HOSTS RANKS SIGNAL CALLS`, with `-` for what is unknown. */
export async function groupLogs(files: Record<string, readonly string[]>) {
  using folder = new TemporaryFolder();
  for (const [name, lines] of Object.entries(files)) folder.write(name, `${lines.join("\n")}\n`);
  const result = await groupCrashes([folder.path]);
  const summary = result.groups.map(({ count, hosts, ranks, signal, frames }) =>
    [`${count}`, compressHosts(hosts), compressRanks(ranks), signal, callsIn(frames)]
      .map((fact) => fact || "-").join(" ")
  );
  return { ...result, summary, text: formatCrashGroups(result) };
}
