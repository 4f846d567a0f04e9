/** The host or link whose going down has ended an activity. */
export interface Failure {
  readonly part: "host" | "link";
  readonly name: string;
}

export function describeFailure({ part, name }: Failure): string {
  return `${part} ${JSON.stringify(name)} is down`;
}
