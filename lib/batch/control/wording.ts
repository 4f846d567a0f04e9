/** How messages about a batch run spell dates and hosts. */

import type { IdSet } from "../../base/collections/id_set.ts";
import { formatFixed } from "../../base/text/printf.ts";

export function formatDate(date: number): string {
  return `${formatFixed(date, 6)} s`;
}

/** Names a set of hosts, as in `host 3` or `hosts 0-2 5`. */
export function nameHosts(hosts: IdSet): string {
  return `${hosts.size === 1 ? "host" : "hosts"} ${hosts}`;
}
