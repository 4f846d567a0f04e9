/** An event's number, its name without "Paje", and its fields separated by spaces. */
type PajeEvent = readonly [number: number, name: string, fields: string];

/** The definitions with which a Paje file begins. */
export function pajeDefinitions(events: readonly PajeEvent[]): string {
  return events.map(([number, name, fields]) => {
    const lines = fields.split(" ").map((field) =>
      `%  ${field} ${field === "Time" ? "date" : field === "Color" ? "color" : "string"}\n`
    );
    return `%EventDef Paje${name} ${number}\n${lines.join("")}%EndEventDef\n`;
  }).join("");
}
