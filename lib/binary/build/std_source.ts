/** Chooses where the `@std` packages come from: JSR, a checkout, or the stand-ins. */

import { dirname, join, resolve, toFileUrl } from "@std/path";
import { existsSync } from "node:fs";
import manifest from "../../../deno.json" with { type: "json" };
import { InputError, reasonOf } from "../../base/mod.ts";
import { contentId } from "./content_id.ts";
import { inProject, runTool, writeFileAtomically } from "./project.ts";

/** What the packages in use import in their turn. */
const INDIRECT_PACKAGES = ["@std/fmt", "@std/internal"];

interface StdSource {
  /** For `deno run`, `test`, `check` and `bundle`. */
  readonly flags: readonly string[];
  readonly description: string;
}

/** `setting` is PRONY_STD. Without it, JSR is looked for once and the answer kept in `memoPath`. */
export async function chooseStd(
  setting: string | undefined = Deno.env.get("PRONY_STD"),
  memoPath: string = inProject(".cache", "std-source"),
  timeoutSeconds = 20,
): Promise<StdSource> {
  if (setting === "offline") return standIns("PRONY_STD=offline");
  if (setting) return await checkout(resolve(inProject(), setting));
  let memo = await Deno.readTextFile(memoPath).catch(() => undefined);
  if (memo === undefined) {
    memo = await reachesJsr(timeoutSeconds) ? "jsr" : "offline";
    await writeFileAtomically(memoPath, memo);
  }
  if (memo === "jsr") {
    return { flags: [`--lock=${await lockCopy(dirname(memoPath))}`], description: "@std from JSR" };
  }
  return standIns(`JSR was out of reach; remove ${memoPath} to look again`);
}

/** deno.lock lacks JSR's checksums. Deno adds them to this copy, so the checkout stays unchanged. */
async function lockCopy(folder: string): Promise<string> {
  const text = await Deno.readTextFile(inProject("deno.lock"));
  const path = join(folder, `deno-${contentId([text])}.lock`);
  if (!existsSync(path)) await writeFileAtomically(path, text);
  return path;
}

function standIns(reason: string): StdSource {
  return {
    flags: [`--import-map=${inProject("lib/offline/import_map.json")}`],
    description: `the stand-ins for @std in lib/offline (${reason})`,
  };
}

async function reachesJsr(timeoutSeconds: number): Promise<boolean> {
  const packages = Object.values(manifest.imports).filter((target) => target.startsWith("jsr:"));
  const args = ["cache", "--quiet", "--no-config", "--no-lock", ...packages];
  try {
    await runTool(Deno.execPath(), args, AbortSignal.timeout(timeoutSeconds * 1000));
    return true;
  } catch {
    return false;
  }
}

async function checkout(folder: string): Promise<StdSource> {
  const declared = Object.entries(manifest.imports);
  const packages = declared.map(([name]) => name).filter((name) => name.startsWith("@std/"));
  const imports = Object.fromEntries([
    ...declared.filter(([name]) => !packages.includes(name))
      .map(([name, target]) => [name, new URL(target, toFileUrl(inProject("deno.json"))).href]),
    ...[...packages, ...INDIRECT_PACKAGES].flatMap((name) => exportsOf(name, folder)),
  ]);
  const text = JSON.stringify({ imports }, null, 2);
  const path = inProject(".cache", `import-map-${contentId([text])}.json`);
  await writeFileAtomically(path, text);
  return { flags: [`--import-map=${path}`], description: `@std from ${folder}` };
}

function exportsOf(name: string, checkoutFolder: string): [specifier: string, url: string][] {
  const folder = join(checkoutFolder, name.slice("@std/".length));
  try {
    const exports: Record<string, string> =
      JSON.parse(Deno.readTextFileSync(join(folder, "deno.json"))).exports;
    return Object.entries(exports)
      .map(([entry, file]) => [name + entry.slice(1), toFileUrl(join(folder, file)).href]);
  } catch (error) {
    throw new InputError(
      `Cannot find ${name} in ${checkoutFolder}: ${reasonOf(error)}. ` +
        `Set it to "offline" or to a checkout of denoland/std`,
      { file: "PRONY_STD" },
    );
  }
}
