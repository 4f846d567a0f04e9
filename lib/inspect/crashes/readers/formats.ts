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

export type Format = new (emit: Emit) => ReportReader;

export const CRASH_FILE_FORMATS: readonly Format[] = [PronyReader, Psm2Reader];

export const LOG_FORMATS: readonly Format[] = [
  ...CRASH_FILE_FORMATS,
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
