/** Calls into C that are made a few times only. */

type Calls<Symbols extends Deno.ForeignLibraryInterface> = Deno.DynamicLibrary<Symbols>["symbols"];

/**
 * As `Deno.dlopen(path, symbols).symbols`. That compiles a quick stub for every function at once,
 * which takes longer than all of these calls together.
 */
export function openCalls<const Symbols extends Record<string, Deno.ForeignFunction>>(
  path: string,
  symbols: Symbols,
): Calls<Symbols> {
  const names = Object.keys(symbols);
  const asAddresses = Object.fromEntries(names.map((name) => [name, { type: "pointer" } as const]));
  const addresses = Deno.dlopen(path, asAddresses).symbols;
  const callOf = (name: string) => {
    const pointer = new Deno.UnsafeFnPointer(addresses[name] as never, symbols[name]!);
    return (...args: never[]) => pointer.call(...args);
  };
  return Object.fromEntries(names.map((name) => [name, callOf(name)])) as Calls<Symbols>;
}
