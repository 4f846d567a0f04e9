/** One word, on one line, as a shell reads it. */
export function shellWord(word: string): string {
  if (/^[\w%+,./:=@-]+$/.test(word)) return word;
  if (!/[^ -~\x80-\uffff]/.test(word)) return `'${word.replaceAll("'", `'\\''`)}'`;
  const escape = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `$'${word.replace(/['\\]|[^ -~\x80-\uffff]/g, escape)}'`;
}
