/** Waits in real time. The first timer of a process is slow to make, so keep it off start-up. */
export function sleep(milliseconds: number): Promise<void> {
  return new Promise((wake) => setTimeout(wake, milliseconds));
}
