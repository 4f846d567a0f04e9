/** What the solver's operations roughly take, in nanoseconds. Only their ratios matter. */
export const enum Cost {
  // The sparse method reads an element, and changes a level.
  Element = 8,
  Level = 120,
  // The dense method reads a cell or a user, reaches a limit, and gives a variable to another.
  Cell = 5,
  Step = 100,
  HandOver = 250,
  /** A change of method, for each variable and constraint, and at least. */
  Switch = 800,
  LeastSwitch = 100_000,
}
