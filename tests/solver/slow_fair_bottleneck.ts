interface SlowResource {
  capacity: number;
  isFatPipe: boolean;
}

export interface SlowConsumer {
  uses: [resource: number, amount: number][];
  bound: number;
}

/**
 * Fair bottleneck over the whole system at once, with no shortcut. Consumers are oldest first.
 * Gives nothing where the rounds do not end.
 */
export function slowFairBottleneck(
  resources: readonly SlowResource[],
  consumers: readonly SlowConsumer[],
  repeatsCharge: boolean,
): number[] | undefined {
  const states = consumers.map((consumer) => ({ ...consumer, rate: 0, step: 0 }));
  const usersOf = resources.map((_, index) =>
    states.flatMap((state) =>
      state.uses.filter(([resource]) => resource === index).map(([, amount]) => ({ state, amount }))
    ).reverse()
  );
  const left = resources.map(({ capacity }) => capacity);
  const live = new Set(states);
  for (let round = 0; live.size > 0; round++) {
    if (round === 1000) return undefined;
    const grown = new Set(live);
    const shares = resources.map((_, index) =>
      left[index]! / usersOf[index]!.filter(({ state }) => live.has(state)).length
    );
    for (const state of grown) {
      const offers = state.uses.map(([resource, amount]) => {
        const { isFatPipe, capacity } = resources[resource]!;
        return (isFatPipe ? capacity - amount * state.rate : shares[resource]!) / amount;
      });
      state.step = Math.min(state.bound - state.rate, ...offers);
      state.rate += state.step;
      if (state.rate === state.bound) live.delete(state);
    }
    resources.forEach(({ isFatPipe, capacity }, index) => {
      if (isFatPipe) {
        for (const { state, amount } of usersOf[index]!) {
          if (capacity * (1 - 1e-15) - amount * state.rate < 1e-5) live.delete(state);
        }
        return;
      }
      const charges = usersOf[index]!.filter(({ state }) => repeatsCharge || grown.has(state)).map((
        { state, amount },
      ) => amount * state.step);
      for (const charge of charges) left[index]! -= charge;
      if (left[index]! < 1e-5) { for (const { state } of usersOf[index]!) live.delete(state); }
    });
  }
  return states.map(({ rate }) => rate);
}
