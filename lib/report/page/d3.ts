/** The parts of d3 that the page draws with. Its packages carry no types of their own. */

// @ts-types="@types/d3-array"
export {
  bisectLeft,
  bisectRight,
  extent,
  least,
  max,
  quickselect,
  range,
  sum,
  ticks,
  tickStep,
} from "d3-array";

// @ts-types="@types/d3-dsv"
export { csvFormatRows } from "d3-dsv";
// @ts-types="@types/d3-scale"
export { type ScaleContinuousNumeric, scaleLinear, scaleLog } from "d3-scale";
// @ts-types="@types/d3-selection"
export { create, type Selection } from "d3-selection";
// @ts-types="@types/d3-shape"
export { line, symbol, symbolsFill } from "d3-shape";
// @ts-types="@types/d3-time"
export { utcTickInterval } from "d3-time";
