/** Slurm's `--constraint`, as a test of one host's features. */

const TOKEN = /[&|,()[\]]|[^&|,()[\]\s]+/g;

/**
 * `&` and `,` need both sides and `|` either, from left to right, as in Slurm. The forms that tie a
 * job's hosts together, `[a|b]` and `[a*2&b*4]`, let each host have any of the features.
 */
export function hasFeatures(constraint: string, features: readonly string[]): boolean {
  const tokens = (constraint.match(TOKEN) ?? []).values();
  const readGroup = (isBracketed: boolean): boolean => {
    let holds = true, needsBoth = true;
    for (const token of tokens) {
      if (token === ")" || token === "]") break;
      if (token === "&" || token === "," || token === "|") {
        needsBoth = token !== "|" && !(isBracketed && constraint.includes("*"));
      } else if (!token.startsWith("*")) {
        const term = token === "(" || token === "["
          ? readGroup(token === "[")
          : features.includes(token.split("*")[0]!);
        holds = needsBoth ? holds && term : holds || term;
      }
    }
    return holds;
  };
  return readGroup(false);
}
