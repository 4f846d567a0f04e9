/** Builds and starts real MPI jobs, under Debian's Open MPI and MPICH, on loopback alone. */

import { assertEquals } from "@std/assert";
import { basename, extname } from "node:path";
import { withoutCore } from "./faulty.ts";
import type { TestBody } from "./peers.ts";
import { run, Running, type RunOptions } from "./process.ts";
import { type TemporaryFolder, testWithBinary } from "./prony.ts";

const COMPILERS: Record<string, string> = { ".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpif90" };

export interface JobOptions extends RunOptions {
  /** Further flags of the launcher, such as `--tag-output`. */
  readonly flags?: readonly string[];
}

export class Mpi {
  /** `suffix` is Debian's, as in `mpicc.mpich`. */
  constructor(
    readonly name: string,
    readonly suffix: string,
    private readonly flags: readonly string[],
    readonly variables: Readonly<Record<string, string>>,
  ) {}

  get launcher(): string {
    return `mpiexec.${this.suffix}`;
  }

  /** Compiles a `.c`, `.cpp` or `.f90` file with `-g`, and gives the program's path. */
  async build(folder: TemporaryFolder, source: string, flags: readonly string[] = []) {
    const path = folder.file(basename(source, extname(source)));
    const compiler = `${COMPILERS[extname(source)]}.${this.suffix}`;
    const { status, stderr } = await run([compiler, "-g", ...flags, source, "-o", path], {
      cwd: folder.path,
    });
    assertEquals(status, 0, stderr);
    return path;
  }

  /** The whole command line of a job, with its variables. */
  command(rankCount: number, command: readonly string[]): string[] {
    const variables = Object.entries(this.variables).map(([name, value]) => `${name}=${value}`);
    return ["env", ...variables, this.launcher, ...this.flags, "-n", `${rankCount}`, ...command];
  }

  /** To end the job early, send it SIGTERM, which the launcher passes on to its ranks. */
  start(rankCount: number, command: readonly string[], options: JobOptions = {}): Running {
    const flags = [...this.flags, ...options.flags ?? [], "-n", `${rankCount}`];
    return new Running(withoutCore(this.launcher, ...flags, ...command), {
      ...options,
      env: { ...this.variables, ...options.env },
    });
  }
}

/** Either MPI may load UCX, which would otherwise use every network interface. */
const SHARED_MEMORY_ONLY = { UCX_TLS: "self,sm", UCX_NET_DEVICES: "lo" };

export const OPEN_MPI = new Mpi("Open MPI", "openmpi", [
  "--allow-run-as-root",
  "--oversubscribe",
  "--bind-to",
  "none",
], {
  ...SHARED_MEMORY_ONLY,
  OMPI_MCA_oob_tcp_if_include: "lo",
  OMPI_MCA_pml: "ob1",
  OMPI_MCA_btl: "self,vader",
  OMPI_MCA_btl_vader_single_copy_mechanism: "none",
  OMPI_MCA_mpi_yield_when_idle: "1",
  // Without this, it refuses to start where there is no ssh.
  OMPI_MCA_plm_rsh_agent: "false",
});

export const MPICH = new Mpi(
  "MPICH",
  "mpich",
  ["-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"],
  SHARED_MEMORY_ONLY,
);

/** A test of the binary under that MPI. `peers` are other programs that it needs. */
export function testWithMpi(mpi: Mpi, name: string, body: TestBody, peers: string[] = []): void {
  testWithBinary(`${mpi.name}: ${name}`, body, [mpi.launcher, `mpicc.${mpi.suffix}`, ...peers]);
}

/** The same test under each MPI. */
export function testWithEachMpi(
  name: string,
  body: (mpi: Mpi) => Promise<void>,
  peers: string[] = [],
): void {
  for (const mpi of [OPEN_MPI, MPICH]) testWithMpi(mpi, name, () => body(mpi), peers);
}
