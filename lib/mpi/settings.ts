/** Turns `--cfg` arguments and a platform's `<config>` into the parameters of the models. */

import type { Warn } from "../base/mod.ts";
import {
  badValue,
  BATSIM,
  Configuration,
  type NetworkModel,
  nonNegative,
  oneOf,
  positive,
  readNetworkModel,
  readTcpGammaAlone,
  SMPIRUN,
  tableRows,
  yesOrNo,
} from "../models/mod.ts";
import type { HostKind, Platform, Setting } from "../platform/mod.ts";
import { ALGORITHMS, chooseCollectives, SELECTOR_NAMES } from "./collectives/catalogue.ts";
import type { CollectiveChoice } from "./collectives/participant.ts";
import type { Overheads, OverheadTable, Protocol } from "./protocol.ts";

interface CommonSettings {
  /** Events less than this apart happen together. */
  readonly precisionSeconds: number;
  readonly protocol: Protocol;
  readonly collectives: CollectiveChoice;
}

export interface MpiSettings extends CommonSettings {
  readonly network: NetworkModel;
}

/** `overrides` are the `KEY:VALUE` arguments of `--cfg`. Also sets the platform's loopback. */
export function readMpiSettings(
  platform: Platform,
  overrides: readonly string[],
  warn: Warn,
): MpiSettings {
  const configuration = new Configuration(SMPIRUN, platform.settings, overrides, warn);
  const common = readCommon(configuration, platform);
  return { ...common, network: readNetworkModel(configuration, warn) };
}

/** The same for a batch simulation and its `--sg-cfg`. */
export function readTaskSettings(
  platform: Platform,
  overrides: readonly string[],
  warn: Warn,
): CommonSettings & { readonly tcpGammaBytes: number; readonly workPrecision: number } {
  const configuration = new Configuration(BATSIM, platform.settings, overrides, warn);
  const common = readCommon(configuration, platform);
  const workPrecision = configuration.read("maxmin/precision", nonNegative, 1e-5);
  return { ...common, tcpGammaBytes: readTcpGammaAlone(configuration, warn), workPrecision };
}

function readCommon(configuration: Configuration, platform: Platform): CommonSettings {
  platform.setLoopback(
    configuration.read("network/loopback-bw", positive, 1e10),
    configuration.read("network/loopback-lat", nonNegative, 0),
  );
  const solverPrecision = configuration.get("maxmin/precision");
  if (solverPrecision && nonNegative(solverPrecision) > 1e-5) {
    throw badValue(solverPrecision, "shares coarser than the default are not modelled, write 1e-5");
  }
  return {
    precisionSeconds: configuration.read("surf/precision", positive, 1e-9),
    protocol: readProtocol(configuration, platform),
    collectives: readCollectives(configuration),
  };
}

function readProtocol(configuration: Configuration, platform: Platform): Protocol {
  const eagerBelowBytes = configuration.read("smpi/async-small-thresh", nonNegative, 0);
  const detachedBelowBytes = configuration.read("smpi/send-is-detached-thresh", nonNegative, 65536);
  if (eagerBelowBytes > detachedBelowBytes) {
    throw badValue(
      configuration.get("smpi/async-small-thresh")!,
      `it is above smpi/send-is-detached-thresh (${detachedBelowBytes}), lower it or raise that`,
    );
  }
  return {
    eagerBelowBytes,
    detachedBelowBytes,
    overheadsOf: readOverheads(configuration, platform),
    testSeconds: configuration.read("smpi/test", nonNegative, 1e-4),
    probeSeconds: configuration.read("smpi/iprobe", nonNegative, 1e-4),
    growsInjectedTimes: configuration.read("smpi/grow-injected-times", yesOrNo, true),
    simulatesComputation: configuration.read("smpi/simulate-computation", yesOrNo, true),
    recordedSpeed: configuration.get("smpi/host-speed"),
    endsWithBarrier: configuration.read("smpi/finalization-barrier", yesOrNo, false),
    barrierBeforeCollectives: configuration.read("smpi/barrier-collectives", yesOrNo, false),
  };
}

function readOverheads(configuration: Configuration, platform: Platform): Protocol["overheadsOf"] {
  const send = configuration.read("smpi/os", overheadTable, []);
  const isend = configuration.read("smpi/ois", overheadTable, []);
  const receive = configuration.read("smpi/or", overheadTable, []);
  const byKind = new Map<HostKind, Overheads>();
  return (host) => {
    const kind = platform.hostKind(host);
    const overheads = byKind.get(kind) ?? {
      send: ownTable(kind, "smpi/os") ?? send,
      isend: ownTable(kind, "smpi/ois") ?? isend,
      receive: ownTable(kind, "smpi/or") ?? receive,
    };
    byKind.set(kind, overheads);
    return overheads;
  };
}

function overheadTable(setting: Setting): OverheadTable {
  const rows = tableRows(setting, "BYTES:SECONDS:SECONDS_PER_BYTE");
  // SimGrid's default is one row of zeros, which files repeat; an empty table is cheaper.
  if (rows.every((row) => row[1] === 0 && row[2] === 0)) return [];
  return rows.map((row) => ({ boundaryBytes: row[0]!, seconds: row[1]!, secondsPerByte: row[2]! }));
}

function ownTable({ properties, place }: HostKind, key: string): OverheadTable | undefined {
  const value = properties.get(key);
  return value === undefined ? undefined : overheadTable({ key, value, place });
}

function readCollectives(configuration: Configuration): CollectiveChoice {
  // An empty value leaves the choice as it was.
  const chosen = configuration.get("smpi/coll-selector");
  const selector = chosen?.value ? oneOf(chosen, SELECTOR_NAMES) : "default";
  return chooseCollectives((collective) => {
    const own = configuration.get(`smpi/${collective}`);
    return own?.value ? oneOf(own, Object.keys(ALGORITHMS[collective])) : selector;
  });
}
