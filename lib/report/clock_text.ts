/** Dates on a site's clock as text, in a calendar file and as a reader types them. */

const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ]+(\d\d?):(\d\d)(?::([0-5]\d(?:\.\d+)?))?)?$/;

/** The seconds since 1970 of `2026-01-31` or `2026-01-31 08:15:00.5` in UTC, or NaN. */
export function clockSecondsIn(text: string): number {
  const [, day, hours = "0", minutes = "00", seconds = "0"] = ISO_DATE.exec(text.trim()) ?? [];
  const minute = `${day}T${hours.padStart(2, "0")}:${minutes}`, date = new Date(`${minute}Z`);
  // The parser would take 30 February for 2 March.
  return date.toJSON()?.startsWith(minute) ? date.getTime() / 1000 + Number(seconds) : NaN;
}
