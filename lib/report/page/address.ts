/** The view is kept after the `#` of the page's address, so a reload or a link restores it. */

function settings(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

export function readSetting(key: string): string | undefined {
  return settings().get(key) ?? undefined;
}

/** A setting without a value is the usual one, and leaves the address. */
export function writeSetting(key: string, value: string | undefined): void {
  const all = settings();
  if (value === undefined) all.delete(key);
  else all.set(key, value);
  history.replaceState(null, "", `#${all}`);
}
