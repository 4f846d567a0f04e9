/** What the tasks of deno.json run. It always runs on the stand-ins, and chooses for the rest. */

import { resolve } from "@std/path";
import { parseArgs } from "node:util";
import { InputError, PronyError } from "../base/mod.ts";
import { bundleProgram, bundleReportPage } from "./build/bundle.ts";
import { type Binary, compile } from "./build/compile.ts";
import { declarations } from "./build/declarations.ts";
import { install } from "./build/install.ts";
import { packageBinary, packageLibrary } from "./build/package.ts";
import { inProject, writeFileAtomically } from "./build/project.ts";
import { chooseStd } from "./build/std_source.ts";
import { HOST, missingForBinary, type Target, TARGETS } from "./build/toolchain.ts";
import { shellScript, sourceInvocation } from "./build/unpacked.ts";

async function runTask(task: string | undefined, args: string[]): Promise<number> {
  const { flags, description } = await chooseStd();
  console.error(`Using ${description}`);
  switch (task) {
    case "compile": {
      const { target, path } = compileArguments(args);
      await compile(pathOr(path, defaultPath(target)), flags, target);
      return 0;
    }
    case "install":
      await install(flags);
      return 0;
    case "package": {
      const folder = pathOr(args[0], "dist");
      await packageBinaries(folder, flags);
      await packageLibrary(folder, flags);
      return 0;
    }
    case "script": {
      // The task then runs this script itself, so that signals reach prony with nobody in between.
      const script = shellScript(await sourceInvocation(flags), ['cd "$INIT_CWD" || exit']);
      await writeFileAtomically(inProject(".cache", "prony"), script, 0o755);
      return 0;
    }
    case "declarations":
      console.log((await declarations(flags)).trimEnd());
      return 0;
    case "report-page":
      console.log((await bundleReportPage(flags)).script.trimEnd());
      return 0;
    case "licenses":
      console.log(`${(await bundleProgram(flags)).get("licenses.txt")}`.trimEnd());
      return 0;
    case "check":
      return await deno(["check", ...flags, "main.ts", "lib"]);
    case "test":
      return await denoWithBinary(
        ["test", "-A", "--no-check", "--parallel", ...flags, ...args],
        flags,
      );
    case "bench":
      return await denoWithBinary(["run", "-A", ...flags, "tests/bench/main.ts", ...args], flags);
    case "fuzz":
      return await deno(["run", "-A", ...flags, "tests/fuzz/main.ts", ...args]);
    default:
      throw new InputError(`Unknown task "${task}": "deno task" lists them`);
  }
}

async function denoWithBinary(args: string[], stdFlags: readonly string[]): Promise<number> {
  const binary = pathOr(Deno.env.get("PRONY_TEST_BINARY"), "dist/prony");
  await compileIfAble(binary, stdFlags);
  return await deno(args, { PRONY_TEST_BINARY: binary });
}

async function packageBinaries(folder: string, stdFlags: readonly string[]): Promise<void> {
  for (const target of new Set<Target>([HOST, "aarch64"])) {
    const binary = await compileIfAble(inProject(defaultPath(target)), stdFlags, target);
    if (binary === undefined) return;
    await packageBinary(binary, inProject(defaultPath(HOST)), folder);
  }
}

async function compileIfAble(
  path: string,
  stdFlags: readonly string[],
  target = HOST,
): Promise<Binary | undefined> {
  const missing = missingForBinary(target);
  if (missing === undefined) return await compile(path, stdFlags, target);
  console.error(`Going on without the binary: ${missing}`);
}

function compileArguments(args: string[]): { target: Target; path?: string } {
  const options = { target: { type: "string", default: HOST } } as const;
  const { values: { target: name, ...unknown }, positionals } = parseArgs({
    args,
    options,
    strict: false,
  });
  const target = TARGETS.find((known) => known === name);
  if (target && Object.keys(unknown).length === 0 && positionals.length <= 1) {
    return { target, path: positionals[0] };
  }
  throw new InputError(`Usage: deno task compile [--target ${TARGETS.join("|")}] [FILE]`);
}

function defaultPath(target: Target): string {
  return target === HOST ? "dist/prony" : `dist/prony-${target}`;
}

/** `deno task` moves to the checkout, but a path on its command line is the caller's. */
function pathOr(given: string | undefined, inCheckout: string): string {
  return given ? resolve(Deno.env.get("INIT_CWD") ?? ".", given) : inProject(inCheckout);
}

async function deno(args: string[], env: Record<string, string> = {}): Promise<number> {
  return (await new Deno.Command(Deno.execPath(), { args, env }).spawn().status).code;
}

try {
  Deno.exitCode = await runTask(Deno.args[0], Deno.args.slice(1));
} catch (error) {
  if (!(error instanceof PronyError)) throw error;
  console.error(error.message);
  Deno.exitCode = error.exitStatus;
}
