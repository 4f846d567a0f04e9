/** What `calibrate` measures or reads, and the platform that it writes. */
export interface CalibrateOptions {
  /** The platform to write. */
  readonly output: string;
  /** A shell command that starts MPI ranks on two nodes, such as `srun -N 2 -n 2`. */
  readonly launcher?: string;
  /** The MPI library that those ranks load. By default it is looked for beside `mpiexec`. */
  readonly mpi?: string;
  /** In place of `launcher`: the output of `osu_latency`, of IMB's PingPong or of prony's own. */
  readonly from?: string;
  /** How many hosts the platform has, all on one switch. */
  readonly hosts?: number;
  /** In place of `hosts`: Slurm's `topology.conf`, whose nodes and switches the platform has. */
  readonly topology?: string;
  /** How many times less a leaf's uplink carries than its nodes do. By default 1. */
  readonly oversubscription?: number;
  /** The cores of each host. By default the CPUs of the measured node, if known, and else 1. */
  readonly cores?: number;
}

/** One size of message. Times are one-way, in seconds. */
export interface FittedSize {
  readonly bytes: number;
  readonly measured: number;
  /** What the platform gives between two hosts of one switch. */
  readonly fitted: number;
}

/** What `prony calibrate --json` prints. */
export interface CalibrateResult {
  readonly output: string;
  /** What was measured, in words. */
  readonly source: string;
  readonly hosts: number;
  readonly cores: number;
  /** The fitted time of an empty message, in seconds. */
  readonly latency: number;
  /** That of a host's link, in bytes per second. */
  readonly bandwidth: number;
  /** Smaller messages leave without waiting for their receive. */
  readonly eagerBelowBytes: number;
  readonly sizes: readonly FittedSize[];
  /** The largest relative error of `fitted` over the sizes. */
  readonly worstError: number;
}
