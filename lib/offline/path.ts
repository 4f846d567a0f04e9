/**
 * Stands in for `@std/path` where JSR cannot be reached. Node's modules are loaded at the first
 * call, since that takes as long as Deno's whole start. What every run calls does without them.
 */

const nodePath = () => process.getBuiltinModule("node:path");
const nodeUrl = () => process.getBuiltinModule("node:url");

export const basename = (path: string, suffix = ""): string => nodePath().basename(path, suffix);
export const relative = (from: string, to: string): string => nodePath().relative(from, to);
export const fromFileUrl = (url: string | URL): string => nodeUrl().fileURLToPath(url);
export const toFileUrl = (path: string): URL => nodeUrl().pathToFileURL(path);

export const isAbsolute = (path: string): boolean => path.startsWith("/");

export function resolve(...paths: string[]): string {
  const root = paths.findLastIndex(isAbsolute);
  return join(...root < 0 ? [Deno.cwd(), ...paths] : paths.slice(root), ".");
}

export function join(...paths: string[]): string {
  const path = paths.filter((it) => it !== "").join("/"), names: string[] = [];
  for (const name of path.split("/")) {
    if (name === "" || name === ".") continue;
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name !== ".." || !isAbsolute(path)) names.push(name);
  }
  const joined = `${isAbsolute(path) ? "/" : ""}${names.join("/")}` || ".";
  return path.endsWith("/") && joined !== "/" ? `${joined}/` : joined;
}

export function dirname(path: string): string {
  return path.replace(/\/*[^/]+\/*$|^\/+$/, "") || (isAbsolute(path) ? "/" : ".");
}
