/** Reads a workload file. */

import { resolve } from "@std/path";
import { InputError, type OnFault, stopAtFault, type Warn } from "../../base/mod.ts";
import { readInputText } from "../../base/io/mod.ts";
import { JsonText } from "../../base/formats/mod.ts";
import { buildWorkload } from "./build.ts";
import { createWorkload } from "./dynamic.ts";
import { shown } from "./fields.ts";
import type { Workload } from "./model.ts";

/** A report gives no line for a job of a longer file, whose text is not worth its memory. */
const LONGEST_KEPT_TEXT = 4e6;

export function readWorkload(
  path: string,
  name: string,
  warn: Warn,
  onFault: OnFault = stopAtFault,
): Workload {
  return parseWorkload(readInputText(path, "workload"), path, name, warn, onFault);
}

/** `keepsNumbers` is for a workload that will be written for a scheduler. It takes time. */
export function parseWorkload(
  text: string,
  path: string,
  name: string,
  warn: Warn,
  onFault: OnFault = stopAtFault,
  keepsNumbers = false,
): Workload {
  const source = new JsonText(text, path);
  const json = source.parse(onFault, keepsNumbers);
  if (json === undefined) return createWorkload(name);
  const workload = buildWorkload(json, {
    name,
    file: resolve(path),
    placeOfJob: jobFinder(path, json, text.length <= LONGEST_KEPT_TEXT ? source : undefined),
    report: (causeAndFix, at) => onFault(new InputError(causeAndFix, source.placeOf(at))),
    warn: (message, at) => warn(message, source.placeOf(at)),
  });
  if (mayRepeatProfiles(text, workload)) {
    for (const { key, place } of source.repeatedKeysOf(["profiles"])) {
      onFault(
        new InputError(`Profile ${shown(key)} is defined twice: rename or remove one`, place),
      );
    }
  }
  return workload;
}

function jobFinder(file: string, json: unknown, source?: JsonText): Workload["placeOfJob"] {
  const { jobs } = Object(json);
  return (job) => source?.placeOf(["jobs", jobs.indexOf(job.json)]) ?? { file };
}

/** Each profile has a type, so one that `JSON.parse` dropped leaves a `"type"` too many. */
function mayRepeatProfiles(text: string, { jobs, profiles, unusedProfiles }: Workload): boolean {
  let surplus = -profiles.size - unusedProfiles!.size;
  for (let at = 0; (at = text.indexOf('ype"', at) + 1) > 0;) {
    if (text.startsWith('"t', at - 3)) surplus++;
  }
  return surplus > 0 && surplus > jobs.filter(({ json }) => json.type !== undefined).length;
}
