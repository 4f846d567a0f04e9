import { assertEquals } from "@std/assert";
import { expandPattern, identify, labelOf } from "../../lib/diagnostics/identity.ts";
import cases from "./identity_cases.json" with { type: "json" };

function identityWith(variables: Record<string, string | undefined>) {
  return identify(cases.host, cases.pid, (name) => variables[name]);
}

Deno.test("the label has the first rank that is a number, else the pid", () => {
  for (const { variables, label } of cases.labels) {
    assertEquals(labelOf(identityWith(variables)), label, JSON.stringify(variables));
  }
});

Deno.test("a pattern has each of its fields expanded, once", () => {
  for (const { variables, pattern, path } of cases.patterns) {
    assertEquals(expandPattern(pattern, identityWith(variables)), path);
  }
});
