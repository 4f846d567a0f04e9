/** The archives of a release: one of each binary, and one of the library. */

import { join } from "@std/path";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import manifest from "../../../deno.json" with { type: "json" };
import { bundleProgram, type Files } from "./bundle.ts";
import type { Binary } from "./compile.ts";
import { inScratchFolder, runTool, writeAtomically, writeFileAtomically } from "./project.ts";

const { version, license } = manifest;

/**
 * The archive is laid out as a prefix, so that shells find its completions under `~/.local`. They
 * are printed by `runnable`, a binary for this machine.
 */
export async function packageBinary(
  binary: Binary,
  runnable: string,
  folder: string,
): Promise<void> {
  const printed = (...words: string[]) => runTool(runnable, words);
  const files: Files = new Map(Object.entries({
    "bin/prony": readFileSync(binary.path),
    "share/bash-completion/completions/prony": await printed("completions", "bash"),
    "share/doc/prony/LICENSES": binary.licenses,
    "share/fish/vendor_completions.d/prony.fish": await printed("completions", "fish"),
    "share/zsh/site-functions/_prony": await printed("completions", "zsh"),
  }));
  files.set("share/doc/prony/SHA256SUMS", [...files].map((file) => checksum(...file)).join(""));
  await writeArchive(folder, `prony-${version}-linux-${binary.target}`, ".tar.gz", files);
}

/** An npm package without dependencies. It holds the program too, which `sweep` starts. */
export async function packageLibrary(folder: string, stdFlags: readonly string[]): Promise<void> {
  const files = await bundleProgram(stdFlags);
  const exports = { types: "./prony.d.ts", default: "./mod.js" };
  const metadata = { name: "prony", version, license, private: true, type: "module", exports };
  files.set("package.json", `${JSON.stringify(metadata, null, 2)}\n`);
  // For a project that imports the file by its path. No line moves, so the source map holds.
  files.set("mod.js", `/* @ts-self-types="${exports.types}" */ ${files.get("mod.js")}`);
  await writeArchive(folder, `prony-${version}`, ".tgz", files);
}

/** Writes the files under the folder `name`, with no trace of the builder, and a checksum beside. */
function writeArchive(folder: string, name: string, suffix: string, files: Files): Promise<void> {
  return inScratchFolder(async (scratch) => {
    for (const [file, content] of files) {
      await writeFileAtomically(
        join(scratch, name, file),
        content,
        file.startsWith("bin/") ? 0o755 : 0o644,
      );
    }
    const path = join(folder, name + suffix);
    const flags = ["--owner=0", "--group=0", "--mode=go=rX", "--mtime=2000-01-01 00:00Z"];
    const members = [...files.keys()].map((file) => join(name, file));
    await writeAtomically(
      path,
      (to) => runTool("tar", ["-czf", to, ...flags, "-C", scratch, ...members]),
    );
    await writeFileAtomically(`${path}.sha256`, checksum(name + suffix, readFileSync(path)));
    console.error(`Wrote ${path}`);
  });
}

/** A line for `sha256sum --check`. */
function checksum(name: string, content: string | Uint8Array): string {
  return `${createHash("sha256").update(content).digest("hex")}  ${name}\n`;
}
