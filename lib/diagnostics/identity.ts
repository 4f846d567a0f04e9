/** Who this process is among the many of a job, and the paths that follow from that. */

export interface Identity {
  readonly host: string;
  readonly pid: number;
  readonly rank: string | undefined;
  readonly slurmJob: string | undefined;
}

/** Slurm's comes last, because the ranks of `mpirun` inherit it from the batch script. */
export const RANK_VARIABLES = [
  "OMPI_COMM_WORLD_RANK",
  "PMIX_RANK",
  "PMI_RANK",
  "PSC_MPI_RANK",
  "MPI_RANKID",
  "MPIRUN_RANK",
  "SLURM_PROCID",
];

export function identify(
  host: string,
  pid: number,
  variable: (name: string) => string | undefined,
): Identity {
  const firstNumber = (names: readonly string[]) =>
    names.map((name) => variable(name) ?? "").find((value) => /^\d+$/.test(value));
  return {
    host,
    pid,
    rank: firstNumber(RANK_VARIABLES),
    slurmJob: firstNumber(["SLURM_JOB_ID", "SLURM_JOBID"]),
  };
}

/** What starts every diagnostic line. */
export function labelOf({ host, pid, rank }: Identity): string {
  return `${host}.${rank ?? pid}`;
}

/** Fills in `%h`, `%p`, `%r`, `%j` and `%%`. Any other percent sign is part of the name. */
export function expandPattern(pattern: string, { host, pid, rank, slurmJob }: Identity): string {
  const values = { h: host, p: pid, r: rank ?? pid, j: slurmJob ?? "local", "%": "%" };
  return pattern.replace(/%([hprj%])/g, (_, key: keyof typeof values) => `${values[key]}`);
}
