/**
 * The file formats that several readers share: JSON and XML with line numbers, CSV and Paje.
 *
 * @module
 */

export { isObject, JsonFields, type JsonObject } from "./json_fields.ts";
export { parseKeepingNumbers, spellingOf } from "./json_numbers.ts";
export { type JsonPath, JsonText } from "./json_text.ts";
export { pajeDefinitions } from "./paje.ts";
export { readTable, Row } from "./table.ts";
export { parseXml, streamXml, XmlElement, type XmlReader } from "./xml.ts";
