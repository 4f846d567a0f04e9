/** How messages about a batch run spell dates and hosts. */

import { formatFixed, type IdSet } from "../../base/mod.ts";

export function formatDate(date: number): string {
  return `${formatFixed(date, 6)} s`;
}

/** Names a set of hosts, as in `host 3` or `hosts 0-2 5`. */
export function nameHosts(hosts: IdSet): string {
  return `${hosts.size === 1 ? "host" : "hosts"} ${hosts}`;
}
