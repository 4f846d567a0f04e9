/** Named looks at a simulation, for a debugger. Each gives lines of text, and changes nothing. */
export type Views = Readonly<Record<string, () => readonly string[]>>;
