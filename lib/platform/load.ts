/** Loads a SimGrid platform file. */

import { InputError, type OnFault, stopAtFault, type Warn } from "../base/mod.ts";
import { readInputText } from "../base/io/mod.ts";
import { parseXml, type XmlElement } from "../base/formats/mod.ts";
import type { Platform, Setting } from "./platform.ts";
import { textOf } from "./xml/attributes.ts";
import { Declarations } from "./xml/declarations.ts";
import { readZones } from "./xml/read_zones.ts";
import { Recovery } from "./xml/recovery.ts";
import { checkPlatform } from "./xml/schema.ts";

/** If `onFault` is told of a fault and returns, the platform is not fit to simulate. */
export function loadPlatform(path: string, warn: Warn, onFault?: OnFault): Platform {
  return parsePlatform(readInputText(path, "platform"), path, warn, onFault);
}

/** `file` names the text in messages. `warn` may also be called later, while routing. */
export function parsePlatform(
  text: string,
  file: string,
  warn: Warn,
  onFault: OnFault = stopAtFault,
): Platform {
  const root = parseXml(text, file), recovery = new Recovery(onFault);
  checkPlatform(root, recovery);
  const declarations = new Declarations(root.place, warn);
  readZones(root, declarations, recovery);
  if (declarations.hosts.count === 0 && !recovery.hasFaults) {
    throw new InputError(
      "The platform has no host: add a <cluster>, or a <zone> with a <host>",
      root.place,
    );
  }
  return declarations.build(settingsOf(root));
}

/** As in SimGrid, the first value of a key wins. */
function settingsOf(root: XmlElement): Setting[] {
  const settings = new Map<string, Setting>();
  const configs = root.children.filter(({ name }) => name === "config");
  for (const prop of configs.flatMap(({ children }) => children)) {
    const key = textOf(prop, "id"), { place } = prop;
    if (!settings.has(key)) settings.set(key, { key, value: textOf(prop, "value"), place });
  }
  return [...settings.values()];
}
