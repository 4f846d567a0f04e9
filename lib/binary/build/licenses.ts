/** The text of `prony --licenses`, made from what the bundles really hold. */

import { dirname, join } from "@std/path";
import { existsSync } from "node:fs";
import manifest from "../../../deno.json" with { type: "json" };
import { SurroundingsError } from "../../base/mod.ts";
import { inProject, runTool } from "./project.ts";
import { compiler, type Target } from "./toolchain.ts";

/** A file that went into a bundle. `location` is a URL or an absolute path. */
export interface BundledSource {
  readonly location: string;
  readonly text: string;
}

type Notice = readonly [title: string, text: string];

/** Deno's executable carries no list of its parts. */
const DENO_NOTICE = `Copyright the Deno authors. The runtime is Deno's own executable, unchanged.
It embeds V8 ${Deno.version.v8} (BSD-3-Clause) with ICU (Unicode-3.0), TypeScript \
${Deno.version.typescript} (Apache-2.0),
code from Node.js (MIT), and Rust crates, most under MIT or Apache-2.0. Its source, with the
list of crates in Cargo.lock: https://github.com/denoland/deno/tree/v${Deno.version.deno}`;

export function licenses(sources: readonly BundledSource[]): string {
  const packages = new Map(sources.flatMap(packageNotice));
  const notices: Notice[] = [
    [
      `prony ${manifest.version} (${manifest.license})`,
      Deno.readTextFileSync(inProject("LICENSE")),
    ],
    [`Deno ${Deno.version.deno} (MIT)`, DENO_NOTICE],
    ...[...packages].sort(),
  ];
  return notices.map(section).join("");
}

/** The section to add when the launcher is linked statically. The build takes no other libc. */
export async function staticLibcLicense(target: Target): Promise<string> {
  const args = ["-E", "-dM", "-includestdio.h", "-xc", "/dev/null"];
  const macros = await runTool(compiler(target), args);
  return section([
    `GNU C Library 2.${/__GLIBC_MINOR__ (\d+)/.exec(macros)![1]} (LGPL-2.1-or-later)`,
    "Copyright Free Software Foundation, Inc. and others.\n" +
    "It is linked statically into the launcher, whose source is in lib/binary/launcher.\n" +
    `"deno task compile" links it anew, with the C library of your choice.\n` +
    "Its source and licence: https://www.gnu.org/software/libc/",
  ]);
}

function section([title, text]: Notice): string {
  return `== ${title}\n\n${text.replaceAll("\r", "").trim()}\n\n`;
}

/** None for prony's own files. */
function packageNotice({ location, text }: BundledSource): Notice[] {
  const fromJsr = URL.canParse(location) && /\/(@[^/]+\/[^/]+)\/([^/]+)\//.exec(location);
  if (fromJsr) return [noticeInHeader(`${fromJsr[1]} ${fromJsr[2]}`, text)];
  for (let folder = dirname(location); folder !== dirname(folder); folder = dirname(folder)) {
    if (join(folder, "deno.json") === inProject("deno.json")) return [];
    for (const file of ["package.json", "deno.json"]) {
      if (!existsSync(join(folder, file))) continue;
      const metadata = JSON.parse(Deno.readTextFileSync(join(folder, file)));
      if (metadata.name === undefined) continue;
      const name = `${metadata.name} ${metadata.version}`;
      if (file === "deno.json") return [noticeInHeader(name, text)];
      // An older package has a list of licences.
      const license = metadata.license ?? metadata.licenses?.[0]?.type;
      return [[`${name} (${license})`, npmLicenseText(folder, metadata)]];
    }
  }
  throw new SurroundingsError(`Cannot list the licence of ${location}: it is in no package`);
}

/** `@std` states its licence at the top of each file, and nowhere else in a package. */
function noticeInHeader(name: string, text: string): Notice {
  const [, line, license] = /^\/\/ (Copyright .* Deno authors\..* (\S+) license\.)/m.exec(text) ??
    [];
  if (line !== undefined) return [`${name} (${license})`, line];
  throw new SurroundingsError(`Cannot list the licence of ${name}: a file of it states none`);
}

interface NpmMetadata {
  readonly author?: string | { readonly name: string };
  readonly repository?: string | { readonly url: string };
}

function npmLicenseText(folder: string, { author, repository }: NpmMetadata): string {
  const file = [...Deno.readDirSync(folder)].find(({ name }) => /^licen[cs]e/i.test(name));
  if (file !== undefined) return Deno.readTextFileSync(join(folder, file.name));
  const name = typeof author === "object" ? author.name : author;
  const url = typeof repository === "object" ? repository.url : repository;
  return `By ${name}. The package holds no licence text: see ${url}`;
}
