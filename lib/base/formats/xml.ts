/** XML as elements that know their lines. Text is dropped unless asked for, and nothing is fetched. */

import { SaxesParser } from "saxes";
import { InputError, type Place } from "../mod.ts";
import { withoutSlips } from "./xml_slips.ts";

/** Far beyond any real file, and far short of overflowing the stack of code that walks the tree. */
const MAX_DEPTH = 200;

const TEXT_EVENTS = ["text", "cdata"] as const;

/** It inherits no name. An object with no prototype at all would be a slow dictionary. */
class Attributes {
  [name: string]: string;
  static {
    Reflect.deleteProperty(Object.setPrototypeOf(this.prototype, null), "constructor");
  }
}

export class XmlElement {
  /** A reader may give the element another. */
  name: string;
  readonly attributes: Record<string, string> = new Attributes();
  readonly children: XmlElement[] = [];
  /** What stands between its tags, if that was asked for, and where it begins. */
  declare text?: { content: string; readonly place: Required<Place> };
  /** Holds only the attributes that are not on the tag's first line. */
  #attributeLines: Map<string, number> | undefined;

  constructor(readonly writtenName: string, readonly place: Required<Place>) {
    this.name = writtenName;
  }

  /** Where an attribute stands, or the tag if it has none of that name. */
  placeOf(attribute: string): Required<Place> {
    const line = this.#attributeLines?.get(attribute);
    return line === undefined ? this.place : { file: this.place.file, line };
  }

  setLineOf(attribute: string, line: number): void {
    if (line !== this.place.line) (this.#attributeLines ??= new Map()).set(attribute, line);
  }
}

/** Takes the children of an element one by one, which are then not kept in its `children`. */
export interface XmlReader {
  /** Is shown a child's start tag. Returns the reader of its children, or nothing to get it whole. */
  open(child: XmlElement): XmlReader | undefined;
  /** Gets each child that was not opened, at its end tag. */
  read(child: XmlElement): void;
}

/** The root element of `text`. Throws `InputError` unless it is well-formed, as SimGrid judges. */
export function parseXml(text: string, file: string): XmlElement {
  return streamXml([text], file, () => undefined);
}

/**
 * As `parseXml`, for a text in pieces, whose root is first shown to `openRoot`. Readers get the
 * elements before it is known whether the rest is well-formed. The elements named `textTag`
 * keep their text.
 */
export function streamXml(
  pieces: Iterable<string>,
  file: string,
  openRoot: XmlReader["open"],
  textTag?: string,
): XmlElement {
  const parser = new SaxesParser();
  const document = new XmlElement("", { file, line: 1 });
  const open = [document];
  /** One for each open element whose start tag has ended. */
  const readers: (XmlReader | undefined)[] = [{ open: openRoot, read: () => {} }];
  let innermost = document, lastClosed = document;

  parser.on("opentagstart", (tag) => {
    // The parser has read one character past the name, and that may have been a line's end.
    const line = parser.column === 0 ? parser.line - 1 : parser.line;
    innermost = new XmlElement(tag.name, { file, line });
    // The parser fills this one in place of its own.
    tag.attributes = innermost.attributes;
    if (open.push(innermost) > MAX_DEPTH) {
      throw new InputError(
        `Tags nest over ${MAX_DEPTH} deep: close or flatten them`,
        innermost.place,
      );
    }
  });
  parser.on("attribute", ({ name }) => innermost.setLineOf(name, parser.line));
  parser.on("opentag", () => {
    readers.push(readers[readers.length - 1]?.open(innermost));
    if (innermost.writtenName !== textTag) return;
    // While it has a handler, the parser gathers every run of blanks.
    const text = innermost.text = { content: "", place: { file, line: parser.line } };
    for (const event of TEXT_EVENTS) parser.on(event, (piece) => text.content += piece);
  });
  parser.on("closetag", () => {
    lastClosed = open.pop()!;
    if (lastClosed.text !== undefined) { for (const event of TEXT_EVENTS) parser.off(event); }
    innermost = open[open.length - 1]!;
    if (readers.pop()) return;
    const reader = readers[readers.length - 1];
    if (reader) reader.read(lastClosed);
    else innermost.children.push(lastClosed);
  });
  parser.on("error", ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, "");
    // SimGrid needs none, and the parser goes on with the next attribute.
    if (cause === "no whitespace between attributes") return;
    const fix = adviceOn(cause, cause === "unexpected close tag" ? lastClosed : innermost);
    throw new InputError(`Cannot read the XML: ${cause}, ${fix}`, { file, line: parser.line });
  });
  for (const piece of withoutSlips(pieces, () => ({ file, line: parser.line }))) {
    parser.write(piece);
  }
  parser.close();
  return lastClosed;
}

function adviceOn(cause: string, { writtenName: name, place }: XmlElement): string {
  if (name === "") return "check that this is an XML file with one outermost tag";
  if (/^(unclosed tag|unexpected close tag)/.test(cause)) {
    return `close the <${name}> of line ${place.line}`;
  }
  if (cause.includes("entity")) return 'write "&" as "&amp;"';
  return `check the quotes and brackets from the <${name}> of line ${place.line} on`;
}
