/** The files of a site's folder, and the manifest that gives its version. */

import { join } from "@std/path";
import { InputError, isRecord, stopAtFault } from "../../base/mod.ts";
import { JsonText } from "../../base/formats/mod.ts";
import { readInputText, statusOf } from "../../base/io/mod.ts";

export const SITE_FILES = {
  configuration: "slurm.conf",
  topology: "topology.conf",
  jobs: "sacct.txt",
  associations: "associations.txt",
  qos: "qos.txt",
  reservations: "reservations.txt",
  events: "events.txt",
  usage: "usage.txt",
  manifest: "site.json",
} as const;

const FORMAT = "prony-site", VERSION = 1;

/** A folder that was put together by hand needs none. */
export interface Manifest {
  /** The period that the log covers, in Unix time. `usage.txt` is of its start. */
  readonly since?: number;
  readonly until?: number;
  /** Such as `Europe/Paris`. With it, the dates of the other files are Unix times. */
  readonly timeZone?: string;
}

export function manifestText(manifest: Manifest): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, ...manifest }, null, 2)}\n`;
}

export class SiteFolder {
  /** Those that were asked for and are there. */
  readonly files: string[] = [];
  readonly manifest: Manifest;

  constructor(readonly path: string) {
    if (!statusOf(path)?.isDirectory) {
      throw new InputError('This is no folder: name one that "prony snapshot" made', {
        file: path,
      });
    }
    const file = this.find("manifest");
    this.manifest = file === undefined ? {} : readManifest(file);
  }

  /** The path of a file that the folder may lack. A large one may be gzipped. */
  find(kind: keyof typeof SITE_FILES): string | undefined {
    const plain = join(this.path, SITE_FILES[kind]);
    const found = [plain, `${plain}.gz`].find((path) => statusOf(path));
    if (found !== undefined) this.files.push(found);
    return found;
  }

  require(kind: keyof typeof SITE_FILES): string {
    const found = this.find(kind);
    if (found !== undefined) return found;
    throw new InputError(
      `This folder has no ${SITE_FILES[kind]}: add it, or make the folder with "prony snapshot"`,
      { file: this.path },
    );
  }
}

function readManifest(file: string): Manifest {
  const value = new JsonText(readInputText(file, "site's manifest"), file).parse(stopAtFault);
  const { format, version, since, until, timeZone } = isRecord(value) ? value : {} as never;
  if (format === FORMAT && typeof version === "number" && version > VERSION) {
    throw new InputError(`This folder has version ${version} of its format: upgrade prony`, {
      file,
    });
  }
  const isSound = format === FORMAT && version === VERSION &&
    [since, until].every((date) => date === undefined || Number.isFinite(date)) &&
    (timeZone === undefined || typeof timeZone === "string");
  if (isSound) return value as Manifest;
  throw new InputError('This is not as "prony snapshot" wrote it: restore or remove it', { file });
}
