/** The words that sites name the parts of a machine with, and that name nobody. */

const WORDS = `
  root main default normal general standard std regular common public private shared share open all
  batch compute comp debug test dev devel development prod production interactive serial parallel
  short medium med mid long extended express quick fast slow day daily week weekly night hour limit
  unlimited high low top bottom urgent priority prio premium gold silver bronze free paid basic tier
  big large small tiny huge fat thin wide extra ultra super himem old new legacy spare owner guest
  scavenge scavenger preempt preemptible preemptable requeue spot backfill background idle overrun
  condo course class teaching training research staff admin user project special exclusive burst
  cpu gpu mem memory ram node nid host core socket rack row blade chassis cluster cloud hpc htc mpi
  slurm login vis viz data transfer xfer service build work worker queue part partition qos
  switch leaf spine edge island group gres billing energy disk vmem pages shard mps mig tmp scratch
  nvme ssd hdd local lustre gpfs nfs opa eth ethernet infiniband edr fdr hdr ndr nvlink sxm pcie
  intel amd arm xeon epyc zen knl avx haswell broadwell skylake cascadelake icelake sapphirerapids
  cn gn hn ib hm bm mi gh gb ti xl
  rome milan genoa nvidia tesla geforce quadro rtx gtx titan
`.trim().split(/\s+/);

/** Three words at most may be run together, as in `gpushort`. */
const COMMON = new RegExp(`^([a-z]|(${WORDS.join("|")}){1,3}s?)$`, "i");

/** A single letter, as in `n1` or `a100`, counts as common too. */
export function isCommonWord(word: string): boolean {
  return COMMON.test(word);
}
