/** Starts prony without the launcher: from source, or from an installed bundle. */

import { buildSignalLibrary } from "./native.ts";
import { inProject } from "./project.ts";
import { missingForBinary } from "./toolchain.ts";

export interface Invocation {
  /** The runtime and its words, up to where the user's begin. */
  readonly command: readonly string[];
  readonly variables: Readonly<Record<string, string>>;
}

/**
 * Without the signal library, USR1 would make Deno open an inspector that any local user can find.
 * One that is open from the start, with its address told to nobody, prevents that.
 */
const HIDDEN_INSPECTOR_FLAGS = ["--inspect=127.0.0.1:0", "--inspect-publish-uid="];

/** Sets `inspect` for the runs that may want a debugger. `launcher/debugger.c` is more exact. */
const CHOOSE_INSPECTOR = [
  "wish=$PRONY_BRAKE_FILE_NAME$HFI_BRAKE_FILE_NAME$PRONY_BRAKE_AT$PRONY_BRAKE_AT_EVENT",
  'case " $* " in *" --brake"*) wish=1 ;; esac',
  "case $PRONY_DEBUGGER in 0) wish= ;; 1) wish=1 ;; esac",
  'case " $* " in *" --no-debugger "*) wish= ;; *" --debugger "*) wish=1 ;; esac',
  `inspect=\${wish:+${HIDDEN_INSPECTOR_FLAGS.join(" ")}}`,
];

const RUN_WORDS = ["run", "--quiet", "--allow-all"];

export async function sourceInvocation(stdFlags: readonly string[]): Promise<Invocation> {
  const start = [Deno.execPath(), ...RUN_WORDS, `--config=${inProject("deno.json")}`, ...stdFlags];
  const main = inProject("main.ts");
  if (missingForBinary() !== undefined) {
    return { command: [...start, ...HIDDEN_INSPECTOR_FLAGS, main], variables: {} };
  }
  const variables = { PRONY_INTERNAL_LIBRARY: await buildSignalLibrary() };
  const perfFolder = inProject(".cache", "perf");
  // V8's flags have no way to quote these.
  if (/[,%]/.test(perfFolder)) return { command: [...start, main], variables };
  await Deno.mkdir(perfFolder, { recursive: true, mode: 0o700 });
  const perfFlags = `--v8-flags=--perf-basic-prof,--perf-basic-prof-path=${perfFolder},` +
    `--no-compact,--no-logfile-per-isolate,--logfile=${perfFolder}/v8-%p.log`;
  return {
    command: [...start, perfFlags, main],
    variables: { ...variables, PRONY_INTERNAL_PERF_DIR: perfFolder },
  };
}

/** `folder` holds the bundle and a copy of the runtime. `scriptPath` is what the user starts. */
export function bundleInvocation(folder: string, scriptPath: string): Invocation {
  const isolation = ["--no-config", "--no-lock", "--no-remote", "--no-npm"];
  return {
    command: [
      `${folder}/prony`,
      ...RUN_WORDS,
      ...isolation,
      `--import-map=${folder}/imports.json`,
      ...HIDDEN_INSPECTOR_FLAGS,
      `${folder}/main.js`,
    ],
    variables: {
      DENO_DIR: `${folder}/deno`,
      DENO_NO_UPDATE_CHECK: "1",
      DENO_NO_PACKAGE_JSON: "1",
      DENO_DISABLE_NODE_SHIM: "1",
      PRONY_INTERNAL_EXAMPLES: `${folder}/examples.json`,
      PRONY_INTERNAL_TYPES: `${folder}/prony.d.ts`,
      PRONY_INTERNAL_EXECUTABLE: scriptPath,
    },
  };
}

/** A script that becomes prony, keeping its pid. `firstLines` are shell code to run before. */
export function shellScript({ command, variables }: Invocation, firstLines: string[] = []): string {
  const words = command.map(quoted), hasInspector = command.includes(HIDDEN_INSPECTOR_FLAGS[0]!);
  if (!hasInspector) words.splice(-1, 0, "$inspect");
  return [
    "#!/bin/sh",
    ...firstLines,
    ...hasInspector ? [] : CHOOSE_INSPECTOR,
    "trap '' XFSZ",
    'export PRONY_INTERNAL_NAME="${0##*/}"',
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${quoted(value)}`),
    '[ -z "$PRONY_HEAP_MB" ] || export DENO_V8_FLAGS="--max-old-space-size=$PRONY_HEAP_MB"',
    `exec ${words.join(" ")} "$@"\n`,
  ].join("\n");
}

/** Unlike `shellWord`, it never writes `$'...'`, which not every /bin/sh reads. */
function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
