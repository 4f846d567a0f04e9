import type { Option } from "../../base/flags/mod.ts";

export const APPROXIMATE_OPTION: Option = {
  name: "approximate",
  help: "go faster on crowded links, with a makespan within about 1 %",
};
