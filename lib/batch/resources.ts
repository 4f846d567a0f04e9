/** Gives the hosts of a platform their roles and ids. */

import { InputError, type Place, suggestion, type Warn } from "../base/mod.ts";
import type { HostKind, Platform } from "../platform/mod.ts";
import { readCapacity } from "./allocation/capacity.ts";
import type { Resources } from "./messages.ts";
import type { BatchOptions } from "./options.ts";
import type { Capacity } from "./workload/demand.ts";

export const DEFAULT_MASTER = "master_host";

const ROLES = ["master", "storage", "compute_node"];
const ROLE_FLAG = { file: "--add-role-to-hosts" };

type RoleOptions = Pick<
  BatchOptions,
  "masterHost" | "addRoleToHosts" | "mmax" | "batsim" | "platform"
>;

/** `order` lists every host of the platform. Ids follow it, compute hosts first. */
export function assignRoles(
  platform: Platform,
  order: Int32Array,
  options: RoleOptions,
  warn: Warn,
): Resources {
  const given = rolesGiven(platform, options);
  const roleOf = (host: number) =>
    given.get(host) ?? platform.hostKind(host).properties.get("role") ?? "";
  const masters: number[] = [], storage: number[] = [], compute: number[] = [];
  for (const host of order) {
    const role = roleOf(host);
    if (role === "" || role === "compute_node") compute.push(host);
    else if (role === "storage") storage.push(host);
    else if (role === "master") masters.push(host);
    else throw unknownRole(role, platform.hostKind(host).place);
  }
  if (options.batsim === 5 && options.platform) sortByNumbersInNames(compute, platform);
  const masterHost = onlyMaster(platform, masters, options.masterHost ?? DEFAULT_MASTER, warn);
  const computeCount = options.mmax || compute.length;
  if (computeCount > compute.length) {
    throw new InputError(
      `Cannot keep ${computeCount} compute hosts: the platform has ${compute.length}, lower ` +
        `--mmax, leave out --mmax-workload or use a larger platform`,
      { file: platform.file },
    );
  }
  const platformHosts = Int32Array.from(compute.slice(0, computeCount).concat(storage));
  const kindOf = (id: number) => platform.hostKind(platformHosts[id]!);
  const capacities = new Map<HostKind, Capacity>();
  return {
    computeCount,
    storageCount: storage.length,
    platformHosts,
    masterHost,
    nameOf: (id) => platform.hostName(platformHosts[id]!),
    kindOf,
    capacityOf: (id) => capacities.getOrInsertComputed(kindOf(id), readCapacity),
    roleOf: (id) => roleOf(platformHosts[id]!),
  };
}

/** Batsim 5 puts `n2` before `n10`, among the compute hosts alone. */
function sortByNumbersInNames(hosts: number[], platform: Platform): void {
  const keys: string[] = [];
  for (const host of hosts) {
    keys[host] = platform.hostName(host).replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  }
  hosts.sort((one, other) => keys[one]! < keys[other]! ? -1 : keys[one]! > keys[other]! ? 1 : 0);
}

/** The roles that the command line gives, by host. They replace the platform's. */
function rolesGiven(platform: Platform, options: RoleOptions): Map<number, string> {
  const given = new Map([[platform.findHost(options.masterHost ?? DEFAULT_MASTER), "master"]]);
  for (const text of options.addRoleToHosts ?? []) {
    const colon = text.lastIndexOf(":"), role = text.slice(colon + 1);
    if (colon < 1) {
      throw new InputError(
        `Cannot read "${text}": write HOSTS:ROLE, as in disk1,disk2:storage`,
        ROLE_FLAG,
      );
    }
    if (!ROLES.includes(role)) throw unknownRole(role, ROLE_FLAG);
    for (const name of text.slice(0, colon).split(",")) {
      const host = platform.findHost(name);
      if (host < 0) {
        const fix = platform.suggestHost(name) || ": name a host of the platform";
        throw new InputError(`No host "${name}" to make ${role}${fix}`, ROLE_FLAG);
      }
      given.set(host, role);
    }
  }
  return given;
}

function unknownRole(role: string, place: Place): InputError {
  const fix = suggestion(role, ROLES) || `, choose among ${ROLES.join(", ")}`;
  return new InputError(`Unknown role "${role}"${fix}`, place);
}

function onlyMaster(platform: Platform, masters: number[], asked: string, warn: Warn): number {
  const place = { file: platform.file };
  const [name, otherName] = masters.slice(0, 2).map((host) => platform.hostName(host));
  if (name === undefined) {
    throw new InputError(
      platform.findHost(asked) < 0
        ? `No host is the master: -m is "${asked}", which does not exist${
          platform.suggestHost(asked)
        }`
        : `No host is the master: -r gives "${asked}" another role, name one with -m HOST`,
      place,
    );
  }
  if (otherName !== undefined) {
    throw new InputError(
      `Both "${name}" and "${otherName}" are the master: keep one, and give the other a role ` +
        `with -r HOST:compute_node`,
      place,
    );
  }
  if (asked !== DEFAULT_MASTER && platform.findHost(asked) < 0) {
    warn(`No host "${asked}": the master is "${name}"`, { file: "--master-host" });
  }
  return masters[0]!;
}
