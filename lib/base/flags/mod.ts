/**
 * Declares flags and parses them. Commands and a sweep's campaigns both name options in this way.
 *
 * @module
 */

export { parseArguments } from "./arguments.ts";
export type { Arguments, Option } from "./model.ts";
export {
  choice,
  onlyOperand,
  pidOperand,
  readFlags,
  requiredValue,
  wholeNumber,
} from "./values.ts";
