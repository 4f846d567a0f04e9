/** Tests that need something that not every machine has. */

export type TestBody = (context: Deno.TestContext) => void | Promise<void>;

/** Skips the test, with `missing` in its name, if that is set. Under CI it fails instead. */
export function testUnless(missing: string | undefined, name: string, body: TestBody): void {
  if (missing === undefined) return Deno.test(name, body);
  Deno.test({
    name: `${name} (skipped: ${missing})`,
    ignore: !Deno.env.get("CI"),
    fn() {
      throw new Error(`No test may be skipped under CI: ${missing}`);
    },
  });
}

/** Names those of the programs that are not on PATH, if any. `gcc -FLAG` must also link so. */
export function missingPeers(programs: string | readonly string[]): string | undefined {
  const absent = [programs].flat().filter((program) => !isPresent(program));
  return absent.length === 0 ? undefined : `needs ${absent.join(" and ")}`;
}

function isPresent(peer: string): boolean {
  const [program, ...flags] = peer.split(" ");
  if (findProgram(program!) === undefined) return false;
  if (flags.length === 0) return true;
  // Some systems package the sanitizers and the static libc apart from the compiler.
  const folder = Deno.makeTempDirSync({ prefix: "prony-test-" });
  Deno.writeTextFileSync(`${folder}/empty.c`, "int main(void) {}\n");
  const { success } = new Deno.Command(program!, { args: [...flags, "empty.c"], cwd: folder })
    .outputSync();
  Deno.removeSync(folder, { recursive: true });
  return success;
}

/** A test that runs other programs, such as `smpirun` or `pj_dump`. */
export function testWithPeer(
  programs: string | readonly string[],
  name: string,
  body: TestBody,
): void {
  testUnless(missingPeers(programs), name, body);
}

export function findProgram(name: string): string | undefined {
  const folders = Deno.env.get("PATH")?.split(":") ?? [];
  const paths = name.includes("/") ? [name] : folders.map((folder) => `${folder}/${name}`);
  return paths.find((path) => {
    try {
      return Deno.statSync(path).isFile;
    } catch {
      return false;
    }
  });
}

/** Debian's packages install their modules for this one, whichever comes first on PATH. */
export const PYTHON = "/usr/bin/python3";

/** Names Debian's package of a module that `PYTHON` lacks, if it does. */
export function missingPythonModule(module: string): string | undefined {
  const args = ["-c", `import importlib.util as u; exit(u.find_spec('${module}') is None)`];
  const isThere = findProgram(PYTHON) !== undefined &&
    new Deno.Command(PYTHON, { args }).outputSync().success;
  return isThere ? undefined : `needs python3-${module}`;
}

/** A test that runs `PYTHON` with SimGrid's binding. */
export function testWithSimGridBinding(name: string, body: TestBody): void {
  testUnless(missingPythonModule("simgrid"), name, body);
}
