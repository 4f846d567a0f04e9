/** Every format that is read. A new one needs a `ReportReader` and a place here. */

import type { Emit, ReportReader } from "../crash.ts";
import { GfortranReader } from "./gfortran.ts";
import { GlibcReader } from "./glibc.ts";
import { HydraReader } from "./hydra.ts";
import { IntelFortranReader } from "./intel_fortran.ts";
import { MpiAbortReader, MpirunReader, ShellReader } from "./notices.ts";
import { OpenMpiReader } from "./open_mpi.ts";
import { PronyReader } from "./prony.ts";
import { Psm2Reader } from "./psm2.ts";
import { PythonReader } from "./python.ts";
import { SanitizerReader } from "./sanitizer.ts";
import { SlurmReader } from "./slurm.ts";
import { UcxReader } from "./ucx.ts";
import { ValgrindReader } from "./valgrind.ts";

export interface Format {
  new (emit: Emit): ReportReader;
  /** Matches the first line of any report. Until a line does, the reader is not even made. */
  readonly CLUE: RegExp;
}

const FORMATS: readonly Format[] = [
  PronyReader,
  Psm2Reader,
  SanitizerReader,
  ValgrindReader,
  GlibcReader,
  GfortranReader,
  IntelFortranReader,
  PythonReader,
  UcxReader,
  OpenMpiReader,
  MpiAbortReader,
  MpirunReader,
  HydraReader,
  ShellReader,
  SlurmReader,
];

/** Passes over a program's own lines in one test. */
export const ANY_CLUE = new RegExp(FORMATS.map(({ CLUE }) => CLUE.source).join("|"));

/** What a file of this name may hold. */
export function formatsOf(file: string): readonly Format[] {
  return /(^|\/)prony-[^/]*\.btr$/.test(file) ? [PronyReader] : FORMATS;
}
