/** The flops that a second of recorded computation stands for. */

import { InputError, parseQuantity, scaled, SPEED } from "../../base/mod.ts";
import { badValue } from "../../models/mod.ts";
import { type Platform, type Setting, topSpeedOf } from "../../platform/mod.ts";

export function statedSpeed(setting: Setting): number {
  const speed = parseQuantity(setting.value, SPEED, setting.key, setting.place);
  if (speed === 0) throw badValue(setting, "give a speed above 0");
  return speed;
}

/** Hosts that are all alike are taken to be like the machine that made the recording. */
export function commonSpeed(platform: Platform, hosts: Int32Array): number {
  const speedOf = (host: number) => topSpeedOf(platform.hostKind(host));
  const first = hosts[0]!, speed = speedOf(first);
  const other = hosts.find((host) => speedOf(host) !== speed);
  if (other === undefined) return speed;
  const describe = (host: number) =>
    `"${platform.hostName(host)}" has ${scaled(speedOf(host), "flop/s")}`;
  throw new InputError(
    `A recording holds seconds, but the hosts differ in speed: ${describe(first)} and ` +
      `${describe(other)}. Give the speed of the machine that recorded it, as in ` +
      `--cfg smpi/host-speed:${speed / 1e9}Gf (--sg-cfg in a batch run)`,
    platform.hostKind(other).place,
  );
}
