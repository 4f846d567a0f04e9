/** Refuses times that are not those of the network alone, since a platform would outlive a warning. */

import { InputError, percent, type Place, shortTime } from "../base/mod.ts";
import type { FittedSize } from "./api.ts";
import type { Measurements } from "./measurements.ts";
import { COMPILED_CALL_SECONDS } from "./mpi_library.ts";

/** The share of a time by which its samples may spread, or the platform may miss it. */
const MOST_ERROR = 0.25;
/** No cluster's network is this slow, but a turn of the system's scheduler is. */
const SLOWEST_SECONDS = 1e-3;

export function refuseDisturbed({ timings, facts }: Measurements, place: Place): void {
  const { spread = 0, callSeconds = 0 } = facts, smallestSeconds = timings[0]?.seconds ?? 0;
  if (smallestSeconds > SLOWEST_SECONDS) {
    throw new InputError(
      `The smallest message took ${shortTime(smallestSeconds)}, so the ranks waited for a core ` +
        "and not for the network: measure again with an idle core for each",
      place,
    );
  }
  if (spread > MOST_ERROR) {
    throw new InputError(
      `The times of one size varied by ${percent(spread)}, so other work disturbed the ranks: ` +
        "measure again on idle nodes, as with srun --exclusive",
      place,
    );
  }
  if (callSeconds > Math.max(COMPILED_CALL_SECONDS, MOST_ERROR * smallestSeconds)) {
    throw new InputError(
      `A call of MPI with no peer took ${shortTime(callSeconds)}, which is in every time: ` +
        "measure again on idle nodes, or give the output of osu_latency to --from",
      place,
    );
  }
}

/** The largest relative error of a fit. Throws if it is too large. */
export function worstErrorOf(sizes: readonly FittedSize[], place: Place): number {
  const errorOf = ({ fitted, measured }: FittedSize) => Math.abs(fitted / measured - 1);
  const worst = sizes.reduce((one, other) => errorOf(other) > errorOf(one) ? other : one);
  if (errorOf(worst) <= MOST_ERROR) return errorOf(worst);
  throw new InputError(
    `The fit is off by ${percent(errorOf(worst))} at ${worst.bytes} bytes, which took ` +
      `${shortTime(worst.measured)}: measure again on idle nodes, or remove the rows that are ` +
      "out of line from a file for --from",
    place,
  );
}
