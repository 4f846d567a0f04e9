/** The paths, from `folder`, of all files in it and below. */
export function filesBelow(folder: string): string[] {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesBelow(`${folder}/${name}`).map((below) => `${name}/${below}`) : [name]
  ).sort();
}

/** Every file below a folder, hidden ones aside, as its path from there and its text, in order. */
export function readTextTree(folder: string): [path: string, text: string][] {
  return [...Deno.readDirSync(folder)]
    .filter(({ name }) => !name.startsWith(".") && name !== "__pycache__")
    .sort((a, b) => a.name < b.name ? -1 : 1)
    .flatMap(({ name, isDirectory }): [string, string][] => {
      const path = `${folder}/${name}`;
      if (isDirectory) return readTextTree(path).map(([below, text]) => [`${name}/${below}`, text]);
      return [[name, new TextDecoder("utf-8", { fatal: true }).decode(Deno.readFileSync(path))]];
    });
}
