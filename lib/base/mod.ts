/**
 * What every folder needs: errors, typed options, collections, units and the wording of messages.
 * It touches no file, so the report's page can use it too.
 *
 * @module
 */

export {
  BATCH_COLUMNS,
  type BatchFigures,
  boundedSlowdown,
  columnsOf,
  EndedJobs,
  type FailureFigures,
  type FinalState,
} from "./batch_figures.ts";
export { empty, grown } from "./collections/arrays.ts";
export { edgesOf, IdSet } from "./collections/id_set.ts";
export { HeapIndex, MinHeap } from "./collections/min_heap.ts";
export { REAL_ZERO } from "./collections/real_zero.ts";
export { lastAtMost } from "./collections/search.ts";
export {
  DEBUG_CATEGORIES,
  type DebugCategory,
  type DebugLine,
  type DebugLog,
  NO_DEBUG_LOG,
} from "./debug_log.ts";
export {
  formatPlace,
  InputError,
  invariant,
  type OnFault,
  type Place,
  PronyError,
  reasonOf,
  stopAtFault,
  SurroundingsError,
  survives,
  VerdictError,
  type Warn,
} from "./errors.ts";
export { Generator } from "./generator.ts";
export {
  checkOptions,
  countFrom,
  flagOf,
  INPUT,
  inputsOf,
  isRecord,
  isText,
  listOf,
  mapInputs,
  oneOf,
  type OptionType,
  type OptionTypes,
  PATH,
  secondsFrom,
  SWITCH,
  TEXT,
  TEXTS,
  withOptionNames,
} from "./options.ts";
export { sleep } from "./sleep.ts";
export { type Statistics, statisticsOf } from "./statistics.ts";
export { DECIMAL, numberIn } from "./text/decimal.ts";
export { expandHostList } from "./text/host_list.ts";
export { inertCell, inertText, unguarded } from "./text/inert.ts";
export { formatFixed, roundFixed } from "./text/printf.ts";
export { duration, rounded, scaled, shortTime } from "./text/quantities.ts";
export { shellWord } from "./text/shell.ts";
export { suggestion } from "./text/suggest.ts";
export { BANDWIDTH, type Dimension, parseQuantity, SPEED, TIME } from "./text/units.ts";
export {
  briefSeconds,
  formatSeconds,
  labelledLines,
  percent,
  plural,
  shown,
  table,
} from "./text/wording.ts";
export type { Views } from "./views.ts";
