/** SimGrid 3.32 reads each text of the first test as the one host, and refuses the bare `&`. */

import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { parseXml, streamXml } from "../../lib/base/formats/xml.ts";

const HOST = `<host id="a" speed="1Gf"/>`;

Deno.test("the slips that SimGrid passes over change no tag and no line", () => {
  for (
    const [head, inside] of [
      ["", `<!-- a ---- b, --cfg=x -->\n${HOST}`],
      ["", `<!------ R&D <!-- \x1b ------>\n${HOST}`],
      ["", `<!-- a ---> <host id="b"/> -->\r\n${HOST}`],
      ["", `<!---->\f<? note ?>\n${HOST}`],
      ["", `\n<host id="a"speed="1Gf"/>`],
      ["", `\n<host id="a" <!-- core="2" --> speed="1Gf"/>`],
      ["<!-- -- --><?xml version='4.1'?>", `\n${HOST}`],
      ["<?XML?><!DOCTYPE zone SYSTEM 'a?b&c'>", `<?xml version="1.0"?>\n${HOST}`],
    ]
  ) {
    const { children } = parseXml(`${head}<zone>${inside}</zone>`, "x");
    assertEquals(
      children.map(({ attributes, place }) => [{ ...attributes }, place.line]),
      [[{ id: "a", speed: "1Gf" }, 2]],
      head + inside,
    );
  }
});

Deno.test("entities are still read", () => {
  assertEquals(parseXml(`<a b="&amp;&#65;&#x42;"/>`, "x").attributes.b, "&AB");
});

Deno.test("a bare & and a comment that does not end are named with their lines", () => {
  for (
    const [inside, cause] of [
      [`<prop value="R&D"/>\n<prop value="a;b"/>`, 'a bare "&"'],
      [`<prop value="R & D"/>`, 'a bare "&"'],
      [`<!-- title --->\n${HOST}`, "this comment never ends"],
      [`<!--- title --->\n${HOST}\n<!-- next -->`, 'SimGrid reads on past the "--->"'],
    ]
  ) {
    const read = () => parseXml(`<zone><!--\n-->\r\n${inside}\n</zone>`, "x");
    assertThrows(read, InputError, `x:3: Cannot read the XML: ${cause}`);
  }
});

Deno.test("a text gives the same elements, or the same fault, wherever it is cut in pieces", () => {
  const outcomeOf = (pieces: string[]) => {
    try {
      const { children } = streamXml(pieces, "x", () => undefined);
      return children.map((child) => [child.name, child.placeOf("speed"), { ...child.attributes }]);
    } catch (error) {
      return (error as Error).message;
    }
  };
  const sound = ["\r", "\r\n", "\f", HOST, `<host\nid="&amp;"\r\nspeed="2"/>`, "<? a > b ?>"];
  const hiding = [`<!-- & ${HOST}\n -->`, `<![CDATA[ & <!-- ${HOST}]]>`];
  const faulty = ["&", "<!-- a", "</host>", `<!-- a --->${HOST}<!-- b -->`];
  for (const last of ["", ...faulty]) {
    for (const [one, other] of [...sound, ...hiding].flatMap((a) => hiding.map((b) => [a, b]))) {
      const text = `<zone>${one}${other}${one}${HOST}${one}${last}\n</zone>`;
      for (const size of [1, 2, 3, 7, 20]) {
        const pieces = text.match(new RegExp(`[^]{1,${size}}`, "g"))!;
        assertEquals(outcomeOf(pieces), outcomeOf([text]), text);
      }
    }
  }
});

Deno.test("a reader gets each child as it ends, and the parent keeps none", () => {
  const seen: string[] = [];
  const root = streamXml(["<a><b><c/></b><d/></a>"], "x", () => ({
    open: () => undefined,
    read: ({ name, children }) => void seen.push(name + children.length),
  }));
  assertEquals([seen, root.name, root.children], [["b1", "d0"], "a", []]);
});
