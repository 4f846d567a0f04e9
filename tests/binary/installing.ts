/** Builds and installs prony as its users do, away from the checkout. */

import { assertEquals, assertStringIncludes } from "@std/assert";
import { cpSync, globSync } from "node:fs";
import { findProgram } from "../support/peers.ts";
import { run } from "../support/process.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";

const { denoDir } = JSON.parse((await run([Deno.execPath(), "info", "--json"])).stdout);

/** Runs a task with the folder as its home. */
export function task(folder, words, env = {}, checkout = inProject()) {
  return run([Deno.execPath(), "task", "--quiet", `--config=${checkout}/deno.json`, ...words], {
    cwd: folder.path,
    env: { HOME: folder.path, DENO_DIR: denoDir, NO_COLOR: "1", ...env },
    timeoutSeconds: 300,
  });
}

/** Runs a task in a clone of the checkout as it stands, which must stay clean, and then goes. */
export async function taskInClone(folder, words, env = {}) {
  using scratch = new TemporaryFolder();
  const git = (...words) => succeed(["git", ...words], { cwd: scratch.path });
  const origin = ["--git-dir=origin.git", `--work-tree=${inProject()}`];
  await git("init", "--bare", "origin.git");
  await git(...origin, "add", "--all");
  await git(...origin, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All");
  await git("clone", `file://${scratch.file("origin.git")}`, "clone");
  // These only save time.
  for (const name of globSync(".cache/{std-source,declarations-*,*.so}", { cwd: inProject() })) {
    cpSync(inProject(name), scratch.file("clone", name));
  }
  const outcome = await task(folder, words, env, scratch.file("clone"));
  assertEquals(outcome.status, 0, outcome.stderr);
  assertEquals(await git("-C", "clone", "status", "--porcelain"), "");
  return outcome;
}

/** What a command prints, which must end well. */
export async function succeed(command, options) {
  const { status, stdout, stderr } = await run(command, options);
  assertEquals(status, 0, stdout + stderr);
  return stdout;
}

/** Runs each main command in the folder, with no variable but the home, and never as root. */
export async function tour(folder, program, home) {
  const script = folder.write("tour.sh", Deno.readTextFileSync(inProject("tests/binary/tour.sh")));
  const setpriv = Deno.uid() === 0 && findProgram("setpriv");
  if (setpriv) await run(["chown", "-hR", "65534:65534", folder.path]);
  const asUser = setpriv ? [setpriv, "--reuid=65534", "--regid=65534", "--clear-groups"] : [];
  const stdout = await succeed([...asUser, "/bin/sh", script, program], {
    cwd: folder.path,
    clearEnv: true,
    env: { HOME: home, TMPDIR: folder.path, PRONY_RUN_DIR: folder.path },
    timeoutSeconds: 300,
  });
  for (
    const text of ["59 succeeded", "heat in all", "1 run: 1 ok", "Wrote all.html", "== d3-scale"]
  ) {
    assertStringIncludes(stdout, text);
  }
  return stdout;
}

/** The variables of a laptop with a shell, the given programs and no compiler. */
export function withoutCompiler(folder, programs = []) {
  Deno.mkdirSync(folder.file("programs"));
  for (const name of ["sh", ...programs]) {
    Deno.symlinkSync(findProgram(name), folder.file("programs", name));
  }
  return { PATH: folder.file("programs"), CC: "", CI: "" };
}

export function namesAnInterpreter(path) {
  using file = Deno.openSync(path);
  const headers = new Uint8Array(4096);
  file.readSync(headers);
  return new TextDecoder().decode(headers).includes("/ld-linux");
}
