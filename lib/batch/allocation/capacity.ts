import { InputError } from "../../base/mod.ts";
import type { HostKind } from "../../platform/mod.ts";
import type { Capacity } from "../workload/demand.ts";

/** What a platform's host has, from its cores and properties. */
export function readCapacity({ cores, properties, place }: HostKind): Capacity {
  const count = (name: string, byDefault: number) => {
    const text = properties.get(name);
    if (text === undefined || /^\d+$/.test(text)) return Number(text ?? byDefault);
    throw new InputError(`Cannot read "${text}" as "${name}": give a whole number`, place);
  };
  const names = (name: string) => properties.get(name)?.match(/[^,\s]+/g) ?? [];
  return {
    cores,
    memory: count("memory_mib", Infinity),
    gpus: count("gpu_count", 0),
    gpuTypes: names("gpu_types"),
    features: names("features"),
  };
}
