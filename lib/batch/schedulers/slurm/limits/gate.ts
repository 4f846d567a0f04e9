/** A limit on how many jobs are in some state. Those beyond it wait their turn. */

export interface Gate {
  readonly most: number;
  readonly reason: string;
  count: number;
  /** For each job that it holds, in order, the call that tries again. */
  readonly waiting: (() => void)[];
}

/** The gates that count a job, and those of them that can hold it. */
export interface Gates {
  readonly counting: Gate[];
  readonly holding: Gate[];
}

/** Lets a job in if it can. If not, returns the gate that holds it, which later calls `retry`. */
export function enter({ counting, holding }: Gates, retry: () => void): Gate | undefined {
  const full = holding.find(({ count, most }) => count >= most);
  if (full !== undefined) full.waiting.push(retry);
  else for (const gate of counting) gate.count++;
  return full;
}

export function leave({ counting }: Gates): void {
  for (const gate of counting) gate.count--;
  for (const gate of counting) {
    while (gate.count < gate.most && gate.waiting.length > 0) gate.waiting.shift()!();
  }
}
