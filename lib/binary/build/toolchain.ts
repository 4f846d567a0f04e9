/** What this machine can build. */

export function compiler(): string {
  return Deno.env.get("CC") || "cc";
}

/** What the binary and the signal library need and this machine lacks, if anything. */
export function missingForBinary(): string | undefined {
  const { os, arch } = Deno.build;
  if (os !== "linux" || arch !== "x86_64") {
    return `the binary needs Linux on x86-64, and this is ${os} on ${arch}`;
  }
  if (findsCHeaders()) return undefined;
  return `the binary needs a C compiler, "${compiler()}", with the C library's headers`;
}

function findsCHeaders(): boolean {
  const args = ["-E", "-include", "gnu/libc-version.h", "-x", "c", "/dev/null"];
  try {
    return new Deno.Command(compiler(), { args }).outputSync().success;
  } catch {
    return false;
  }
}
