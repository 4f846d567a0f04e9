/** The network models, and the keys that adjust them. */

import type { Warn } from "../../base/mod.ts";
import { constantFactor, type FactorTable, type NetworkModel } from "../flow/network_model.ts";
import type { Configuration } from "./configuration.ts";
import { factorTable, nonNegative, oneOf, yesOrNo } from "./values.ts";

const CM02: NetworkModel = {
  latencyFactors: constantFactor(1),
  bandwidthFactors: constantFactor(1),
  weightS: 0,
  tcpGammaBytes: 4194304,
  crossTraffic: true,
};

const SMPI_BOUNDARIES_BYTES = [0, 257, 732, 1426, 3484, 5776, 9376, 15424, 65472];

const MODELS = {
  SMPI: {
    ...CM02,
    latencyFactors: {
      boundariesBytes: SMPI_BOUNDARIES_BYTES,
      factors: [2.01467, 1.95341, 1.9503, 1.61075, 1.88101, 2.18796, 2.59299, 3.48845, 11.6436],
    },
    bandwidthFactors: {
      boundariesBytes: SMPI_BOUNDARIES_BYTES,
      factors: [
        0.812084,
        0.338112,
        0.341987,
        0.608902,
        0.77493,
        1.08739,
        0.58729,
        0.697866,
        0.940694,
      ],
    },
    weightS: 8775,
  },
  LV08: {
    ...CM02,
    latencyFactors: constantFactor(13.01),
    bandwidthFactors: constantFactor(0.97),
    weightS: 20537,
  },
  CM02,
  raw: { ...CM02, tcpGammaBytes: 0, crossTraffic: false },
} satisfies Record<string, NetworkModel>;

type ModelName = keyof typeof MODELS;

const FACTOR_KEYS = {
  latencyFactors: ["network/latency-factor", "smpi/lat-factor"],
  bandwidthFactors: ["network/bandwidth-factor", "smpi/bw-factor"],
} as const;

/**
 * SimGrid 3.32 reads the `smpi/` key under the SMPI model and the `network/` key under the others.
 * SimGrid 4 reads the `network/` key under all. Each key does here what it was written for.
 */
function readFactors(
  configuration: Configuration,
  model: ModelName,
  field: keyof typeof FACTOR_KEYS,
  warn: Warn,
): FactorTable {
  const [generalKey, smpiKey] = FACTOR_KEYS[field];
  const general = configuration.get(generalKey);
  const smpi = configuration.get(smpiKey);
  const isOverridden = configuration.isOnCommandLine(generalKey) &&
    !configuration.isOnCommandLine(smpiKey);
  const chosen = model === "SMPI" && smpi && !isOverridden ? smpi : general;
  if (smpi && model !== "SMPI") {
    warn(`${smpiKey} has no effect under the ${model} model: set ${generalKey}`, smpi.place);
  } else if (general && chosen !== general) {
    warn(`${generalKey} has no effect beside ${smpiKey}: remove one of them`, general.place);
  } else if (general && model === "SMPI" && !general.value.includes(":")) {
    warn(
      `${generalKey} replaces the SMPI model's table, as in SimGrid 4; SimGrid 3.32 ignores it`,
      general.place,
    );
  }
  return chosen ? factorTable(chosen, field === "latencyFactors") : MODELS[model][field];
}

export function readNetworkModel(configuration: Configuration, warn: Warn): NetworkModel {
  const names = Object.keys(MODELS) as ModelName[];
  const name = configuration.read("network/model", (setting) => oneOf(setting, names), "SMPI");
  const model = MODELS[name];
  return {
    latencyFactors: readFactors(configuration, name, "latencyFactors", warn),
    bandwidthFactors: readFactors(configuration, name, "bandwidthFactors", warn),
    weightS: configuration.read("network/weight-S", nonNegative, model.weightS),
    tcpGammaBytes: configuration.read("network/TCP-gamma", nonNegative, model.tcpGammaBytes),
    crossTraffic: configuration.read("network/crosstraffic", yesOrNo, model.crossTraffic),
  };
}

/** The TCP window is all that parallel tasks know of a network model. */
export function readTcpGammaAlone(configuration: Configuration, warn: Warn): number {
  const factorKeys = Object.values(FACTOR_KEYS).flat();
  for (const key of [...factorKeys, "network/weight-S", "network/crosstraffic"] as const) {
    if (!configuration.isOnCommandLine(key)) continue;
    warn(`${key} has no effect on parallel tasks, as in Batsim`, configuration.get(key)!.place);
  }
  return configuration.read("network/TCP-gamma", nonNegative, CM02.tcpGammaBytes);
}
