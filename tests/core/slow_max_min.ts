export interface SlowVariable {
  /** By constraint. */
  weights: Map<number, number>;
  penalty: number;
  bound: number;
}

/**
 * Max-min by the book: raise one level for all, freeze whatever meets its bound or a full
 * constraint, and start again. A fat pipe limits each variable alone.
 */
export function slowMaxMin(
  capacities: readonly number[],
  variables: readonly SlowVariable[],
  isFatPipe = (_constraint: number) => false,
): number[] {
  const rates = variables.map(() => NaN);
  for (;;) {
    const rising = [...variables.keys()].filter((index) => Number.isNaN(rates[index]));
    if (rising.length === 0) return rates;
    const left = [...capacities], demand = capacities.map(() => 0);
    variables.forEach(({ weights, penalty }, index) => {
      for (const [constraint, weight] of weights) {
        if (Number.isNaN(rates[index])) demand[constraint]! += weight / penalty;
        else left[constraint]! -= weight * rates[index]!;
      }
    });
    const stops = rising.map((index) => {
      const { weights, penalty, bound } = variables[index]!;
      const levels = [...weights].map(([constraint, weight]) =>
        isFatPipe(constraint)
          ? capacities[constraint]! / weight * penalty
          : left[constraint]! / demand[constraint]!
      );
      return Math.min(bound * penalty, ...levels);
    });
    const level = Math.min(...stops);
    rising.forEach((index, position) => {
      if (stops[position] === level) rates[index] = level / variables[index]!.penalty;
    });
  }
}
