/** XML as a tree of elements that know their lines. Text is dropped, and nothing is fetched. */

import { SaxesParser } from "saxes";
import { InputError, type Place } from "../mod.ts";
import { withoutSlips } from "./xml_slips.ts";

/** Far beyond any real file, and far short of overflowing the stack of code that walks the tree. */
const MAX_DEPTH = 200;

export class XmlElement {
  attributes: Record<string, string> = {};
  readonly children: XmlElement[] = [];
  /** Holds only the attributes that are not on the tag's first line. */
  #attributeLines: Map<string, number> | undefined;

  constructor(public name: string, readonly place: Required<Place>) {}

  /** Where an attribute stands, or the tag if it has none of that name. */
  placeOf(attribute: string): Place {
    const line = this.#attributeLines?.get(attribute);
    return line === undefined ? this.place : { file: this.place.file, line };
  }

  setLineOf(attribute: string, line: number): void {
    if (line !== this.place.line) (this.#attributeLines ??= new Map()).set(attribute, line);
  }
}

/** The root element of `text`. Throws `InputError` unless it is well-formed, as SimGrid judges. */
export function parseXml(text: string, file: string): XmlElement {
  const parser = new SaxesParser();
  const document = new XmlElement("", { file, line: 1 });
  const open = [document];
  let lastClosed = document;

  parser.on("opentagstart", ({ name }) => {
    // The parser has read one character past the name, and that may have been a line's end.
    const line = parser.column === 0 ? parser.line - 1 : parser.line;
    const element = new XmlElement(name, { file, line });
    open.at(-1)!.children.push(element);
    if (open.push(element) > MAX_DEPTH) {
      throw new InputError(
        `Tags nest over ${MAX_DEPTH} deep: close or flatten them`,
        element.place,
      );
    }
  });
  parser.on("attribute", ({ name }) => open.at(-1)!.setLineOf(name, parser.line));
  parser.on("opentag", ({ attributes }) => void (open.at(-1)!.attributes = attributes));
  parser.on("closetag", () => void (lastClosed = open.pop()!));
  parser.on("error", ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, "");
    // SimGrid needs none, and the parser goes on with the next attribute.
    if (cause === "no whitespace between attributes") return;
    const fix = adviceOn(cause, cause === "unexpected close tag" ? lastClosed : open.at(-1)!);
    throw new InputError(`Cannot read the XML: ${cause}, ${fix}`, { file, line: parser.line });
  });
  parser.write(withoutSlips(text, file)).close();
  return document.children[0]!;
}

function adviceOn(cause: string, { name, place }: XmlElement): string {
  if (name === "") return "check that this is an XML file with one outermost tag";
  if (/^(unclosed tag|unexpected close tag)/.test(cause)) {
    return `close the <${name}> of line ${place.line}`;
  }
  if (cause.includes("entity")) return 'write "&" as "&amp;"';
  return `check the quotes and brackets from the <${name}> of line ${place.line} on`;
}
