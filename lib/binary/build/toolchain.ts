/** What this machine can build. */

/** A processor for which the binary can be built, as `uname -m` names it. */
export type Target = typeof Deno.build.arch;

export const TARGETS: readonly Target[] = ["x86_64", "aarch64"];

export const HOST: Target = Deno.build.arch;

export function compiler(target: Target): string {
  if (target === HOST) return Deno.env.get("CC") || "cc";
  return Deno.env.get("CROSS_CC") || `${target}-linux-gnu-gcc`;
}

/** What the binary and the signal library need and this machine lacks, if anything. */
export function missingForBinary(target = HOST): string | undefined {
  if (Deno.build.os !== "linux") return `the binary needs Linux, and this is ${Deno.build.os}`;
  if (findsCHeaders(target)) return undefined;
  const binary = target === HOST ? "the binary" : `the binary for ${target}`;
  return `${binary} needs a C compiler, "${compiler(target)}", with the C library's headers`;
}

function findsCHeaders(target: Target): boolean {
  const args = ["-E", "-include", "gnu/libc-version.h", "-x", "c", "/dev/null"];
  try {
    return new Deno.Command(compiler(target), { args }).outputSync().success;
  } catch {
    return false;
  }
}
