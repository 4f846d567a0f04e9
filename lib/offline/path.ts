/**
 * Stands in for `@std/path` where JSR cannot be reached. Node's modules are loaded at the first
 * call, since that takes half as long as Deno's whole start and many runs need none of them.
 */

const nodePath = () => process.getBuiltinModule("node:path");
const nodeUrl = () => process.getBuiltinModule("node:url");

export const basename = (path: string, suffix = ""): string => nodePath().basename(path, suffix);
export const dirname = (path: string): string => nodePath().dirname(path);
export const isAbsolute = (path: string): boolean => nodePath().isAbsolute(path);
export const join = (...paths: string[]): string => nodePath().join(...paths);
export const relative = (from: string, to: string): string => nodePath().relative(from, to);
export const resolve = (...paths: string[]): string => nodePath().resolve(...paths);
export const fromFileUrl = (url: string | URL): string => nodeUrl().fileURLToPath(url);
export const toFileUrl = (path: string): URL => nodeUrl().pathToFileURL(path);
