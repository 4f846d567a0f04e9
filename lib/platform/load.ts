/** Loads a SimGrid platform file. */

import { InputError, type OnFault, stopAtFault, type Warn } from "../base/mod.ts";
import { streamInput, textPieces } from "../base/io/mod.ts";
import { streamXml, type XmlElement } from "../base/formats/mod.ts";
import type { Platform, Setting } from "./platform.ts";
import { textOf } from "./xml/attributes.ts";
import { PlatformReading } from "./xml/read_zones.ts";
import { Recovery } from "./xml/recovery.ts";
import { checkPlatform } from "./xml/schema.ts";

/** If `onFault` is told of a fault and returns, the platform is not fit to simulate. */
export function loadPlatform(path: string, warn: Warn, onFault?: OnFault): Platform {
  return streamInput(
    path,
    "platform",
    (read) => readPlatform(textPieces(read), path, warn, onFault),
  );
}

/** `file` names the text in messages. `warn` may also be called later, while routing. */
export function readPlatform(
  pieces: Iterable<string>,
  file: string,
  warn: Warn,
  onFault: OnFault = stopAtFault,
): Platform {
  const recovery = new Recovery(onFault, warn);
  let reading: PlatformReading | undefined;
  const root = streamXml(pieces, file, (root) => {
    if (root.name !== "platform") return;
    checkPlatform(root, recovery);
    reading = new PlatformReading(root, recovery);
    return reading.reader;
  }, "trace");
  if (!reading) {
    throw new InputError(
      `Cannot use <${root.name}> as a platform: give a file whose outermost tag is <platform version="4.1">`,
      root.place,
    );
  }
  recovery.release();
  const declarations = reading.finish();
  if (declarations.hosts.count === 0 && !recovery.hasFaults) {
    throw new InputError(
      "The platform has no host: add a <cluster>, or a <zone> with a <host>",
      root.place,
    );
  }
  return declarations.build(settingsOf(root), declarations.profiles);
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
