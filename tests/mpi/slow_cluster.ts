/**
 * A cluster on which times are easy to work out by hand. A host computes 1 flop a second, and a
 * lone message of s bytes takes 1 + (s + 16) / 1000 seconds. Sends of 2000 bytes or more block.
 */

import { assertAlmostEquals, assertEquals } from "@std/assert";
import { replay, type ReplayOptions } from "../../lib/mod.ts";
import { TemporaryFolder } from "../support/prony.ts";

/** Detached, and 2 s on the network. */
export const SMALL = 984;
/** A rendezvous, and 4 s on the network. */
export const LARGE = 2984;

const SLOW_CLUSTER = `<platform version="4.1">
  <config>
    <prop id="smpi/lat-factor" value="0:1"/>
    <prop id="smpi/bw-factor" value="0:1"/>
    <prop id="network/crosstraffic" value="0"/>
    <prop id="smpi/send-is-detached-thresh" value="2000"/>
  </config>
  <cluster id="c" prefix="n" suffix="" radical="0-9" speed="1f" bw="1000Bps" lat="0.5s"/>
</platform>`;

/** A merged trace, from each rank's actions with `;` between them. */
export function traceOf(ranks: readonly string[]): string {
  return ranks.flatMap((actions, rank) =>
    actions.split(";").map((action) => `${rank} ${action.trim()}\n`)
  ).join("");
}

export function writeInputs(folder: TemporaryFolder, ranks: readonly string[]): ReplayOptions {
  return {
    platform: folder.write("platform.xml", SLOW_CLUSTER),
    trace: folder.write("trace.txt", traceOf(ranks)),
  };
}

/** Messages name the trace as `trace.txt`. */
export function replayRanks(
  ranks: readonly string[],
  cfg: readonly string[] = [],
  sanitizing = {},
) {
  using folder = new TemporaryFolder();
  const shorten = (message: string) => message.replaceAll(`${folder.path}/`, "");
  const warnings: string[] = [];
  try {
    const onWarning = (message: string) => warnings.push(shorten(message));
    return {
      ...replay({ ...writeInputs(folder, ranks), cfg, onWarning, ...sanitizing }),
      warnings,
    };
  } catch (error) {
    if (error instanceof Error) error.message = shorten(error.message);
    throw error;
  }
}

export function assertFinishes(
  ranks: readonly string[],
  expected: readonly number[],
  cfg: readonly string[] = [],
): void {
  const result = replayRanks(ranks, cfg);
  assertEquals(result.ranks.length, expected.length);
  result.ranks.forEach(({ rank, finish }) =>
    assertAlmostEquals(finish, expected[rank]!, 1e-12 * finish, `for rank ${rank}`)
  );
}
