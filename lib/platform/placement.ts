/** Which host each rank runs on. */

import { InputError, type OnFault, stopAtFault } from "../base/mod.ts";
import { readInputText } from "../base/io/mod.ts";
import { MAX_HOSTS } from "./hosts.ts";
import type { Platform } from "./platform.ts";

/** The host of each entry, in order. A line is `name`, or `name:k` for k entries; `#` starts a comment. */
export function readHostfile(
  path: string,
  platform: Platform,
  onFault: OnFault = stopAtFault,
): Int32Array {
  const hosts: number[] = [];
  const repeats: number[] = [];
  let entryCount = 0, isEmpty = true;
  readInputText(path, "hostfile").split(/\r\n?|\n/).forEach((line, index) => {
    const entry = line.replace(/(^|\s)#.*/s, "").trim();
    if (entry === "") return;
    isEmpty = false;
    const fail = (message: string) => new InputError(message, { file: path, line: index + 1 });
    // The whole entry is tried first, since a name may hold a colon.
    let host = platform.findHost(entry);
    let repeat = 1;
    if (host < 0) {
      const [, name = entry, count = "1"] = /^(.*?)\s*:\s*([^:]*)$/.exec(entry) ?? [];
      host = platform.findHost(name);
      if (host < 0) {
        const fix = /\s(max.)?slots=/.test(name)
          ? ', write "name:k" for k ranks on a host'
          : platform.suggestHost(name);
        return onFault(fail(`No host is named "${name}" in ${platform.file}${fix}`));
      }
      repeat = /^\d+$/.test(count) ? Number(count) : 0;
      if (repeat === 0) {
        return onFault(fail(
          `Cannot use "${count}" as a number of ranks: write "${name}:k" with k from 1 up`,
        ));
      }
    }
    entryCount += repeat;
    if (entryCount > MAX_HOSTS) {
      throw fail(`The hostfile has over ${MAX_HOSTS} entries: lower the counts`);
    }
    hosts.push(host);
    repeats.push(repeat);
  });
  if (isEmpty) {
    throw new InputError("The hostfile names no host: write one name per line", { file: path });
  }
  const entries = new Int32Array(entryCount);
  let filled = 0;
  hosts.forEach((host, position) => entries.fill(host, filled, filled += repeats[position]!));
  return entries;
}

/** Ranks take the hosts in turn, and start again from the first when they run out. */
export function placeRanks(rankCount: number, platform: Platform, listed?: Int32Array): Int32Array {
  const hosts = listed ?? platform.hostsInNameOrder(Math.min(rankCount, platform.hostCount));
  if (hosts.length === 0) {
    throw new InputError("Cannot place the ranks: add a <host> or a <cluster>", platform);
  }
  return new Int32Array(rankCount).map((_, rank) => hosts[rank % hosts.length]!);
}
