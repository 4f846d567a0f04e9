/** The completion script of each shell, made from what the commands declare. */

import { shellWord } from "../../base/mod.ts";
import type { Option } from "../../base/flags/mod.ts";

export interface Completed {
  readonly name: string;
  readonly summary: string;
  readonly usage: string;
  readonly options: readonly Option[];
}

export const SCRIPTS: ReadonlyMap<string, (commands: readonly Completed[]) => string> = new Map([
  ["bash", bashScript],
  ["zsh", zshScript],
  ["fish", fishScript],
]);

/** Placeholders in the help for which a file's name would be no use. */
const NOT_A_FILE = /^(N|SECONDS|SEED|PID|JOB|LEVEL|LIST|HOST|PORT|ENDPOINT|KEY:VALUE)$/;

/** The words that a placeholder such as `2018|current` stands for. Nothing if it may be a file. */
function wordsFor(placeholder: string): string[] | undefined {
  if (/^[a-z\d-]+(\|[a-z\d-]+)+$/.test(placeholder)) return placeholder.split("|");
  return NOT_A_FILE.test(placeholder) ? [] : undefined;
}

function spellingsOf({ name, alias, short }: Option): string[] {
  return [`--${name}`, ...alias ? [`--${alias}`] : [], ...short ? [`-${short}`] : []];
}

function bashScript(commands: readonly Completed[]): string {
  const offer = (placeholder: string) => {
    const words = wordsFor(placeholder);
    return words ? `words='${words.join(" ")}'` : "return";
  };
  const branches = commands.map(({ name, usage, options }) => {
    const values = options.flatMap((option) =>
      option.value ? [`      ${spellingsOf(option).join("|")}) ${offer(option.value)} ;;\n`] : []
    );
    const flags = options.flatMap(spellingsOf).filter((flag) => flag.startsWith("--")).join(" ");
    return `    ${name}) case $previous in
${values.join("")}      *) if [[ $current == -* ]]; then words='${flags}'; else ${
      offer(usage)
    }; fi ;;
    esac ;;\n`;
  });
  const names = commands.map(({ name }) => name).join(" ");
  return `_prony() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} words
  COMPREPLY=()
  # Bash splits --flag=value into three words.
  if [[ $current == = ]]; then current=
  elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}; fi
  if ((COMP_CWORD == 1)); then words='${names} help --help --version --licenses'
  else case \${COMP_WORDS[1]} in
${branches.join("")}    help) words='${names}' ;;
    *) return ;;
  esac; fi
  compopt +o default 2>/dev/null
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _prony prony
`;
}

function zshScript(commands: readonly Completed[]): string {
  const action = (placeholder: string) => {
    const words = wordsFor(placeholder);
    return words === undefined ? "_files" : words.length > 0 ? `(${words.join(" ")})` : " ";
  };
  const escaped = (text: string) => text.replace(/[\\[\]:]/g, "\\$&");
  const specsOf = (option: Option) =>
    spellingsOf(option).map((flag) => {
      const { value, repeatable, help } = option;
      const joint = value && flag.startsWith("--") ? "=" : "";
      const argument = value ? `:${escaped(value)}:${action(value)}` : "";
      return `${repeatable ? "*" : ""}${flag}${joint}[${escaped(help)}]${argument}`;
    });
  const lines = (words: string[]) => words.map((word) => ` \\\n      ${shellWord(word)}`).join("");
  const branches = commands.map(({ name, usage, options }) => {
    const specs = [...options.flatMap(specsOf), `*:operand:${action(usage)}`];
    return `    ${name}) _arguments -S${lines(specs)} ;;\n`;
  });
  return `#compdef prony
_prony() {
  local -a subcommands
  subcommands=(${lines(commands.map(({ name, summary }) => `${name}:${summary}`))})
  if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    if [[ $PREFIX == -* ]]; then compadd -- --help --version --licenses
    else _describe command subcommands; fi
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
${branches.join("")}  esac
}
if [[ $funcstack[1] == _prony ]]; then _prony "$@"; else compdef _prony prony; fi
`;
}

function fishScript(commands: readonly Completed[]): string {
  const quoted = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const offer = (placeholder: string) => {
    const words = wordsFor(placeholder);
    return words ? ` -f -a '${words.join(" ")}'` : " -F";
  };
  const lines = commands.flatMap(({ name, summary, usage, options }) => [
    `-n '__prony_in "" help' -f -a ${name} -d ${quoted(summary)}`,
    `-n '__prony_in ${name}'${offer(usage)}`,
    ...options.map((option) => {
      const flags = spellingsOf(option).join(" ").replace(
        /(?<=^| )--?/g,
        (dashes) => dashes === "--" ? "-l " : "-s ",
      );
      const value = option.value ? ` -r${offer(option.value)}` : "";
      return `-n '__prony_in ${name}' ${flags}${value} -d ${quoted(option.help)}`;
    }),
  ]);
  lines.push(...["help", "version", "licenses"].map((flag) => `-n '__prony_in ""' -l ${flag}`));
  return `function __prony_in
  set -l words (commandline -opc)
  contains -- "$words[2]" $argv
end
${lines.map((line) => `complete -c prony ${line}\n`).join("")}`;
}
