import schemes from "../../tests/cases/schemes.json";
import type { Editor } from "../src/control/editor.ts";
import { getAntecedents } from "../src/model/links.ts";
import type { Markable, SchemeTable } from "../src/model/wire.ts";
import type { EditorFixture } from "./headlessEditor.ts";

export const SCHEMES = schemes as unknown as Record<string, SchemeTable>;
export const LINKING_SCHEMES = ["pointer and set", "set alone", "pointer alone"];

/**
 * Builds a document from markup such as "[John] left . *He waved ." Brackets mark NPs, and an asterisk a
 * pronoun. A markable's id is its words joined by "_". `overrides` sets fields of markables by id.
 */
export function buildFixture(
  markup: string,
  scheme = "pointer and set",
  overrides: Record<string, Partial<Markable>> = {},
): EditorFixture {
  const table = SCHEMES[scheme]!;
  const { mention, np_value, pronoun_values } = table.roles;
  const words: string[] = [];
  const sentence_starts = [0];
  const markables: Markable[] = [];
  const openBrackets: number[] = [];
  const addMarkable = (start: number, values: Record<string, string>) => {
    const id = words.slice(start).join("_");
    markables.push({
      id,
      level: table.level.name,
      span: [[start, words.length]],
      ...overrides[id],
      values: { ...values, ...overrides[id]?.values },
    });
  };
  for (const token of markup.split(" ")) {
    for (const _ of token.matchAll(/\[/g)) openBrackets.push(words.length);
    words.push(token.replace(/[[\]*]/g, ""));
    if (token.includes("*")) addMarkable(words.length - 1, { [mention!]: pronoun_values[0]!, type: "none" });
    for (const _ of token.matchAll(/]/g)) addMarkable(openBrackets.pop()!, { [mention!]: np_value! });
    if (token === ".") sentence_starts.push(words.length);
  }
  return { tokens: { words, sentence_starts, paragraph_starts: [], glued: [] }, scheme: table, markables };
}

export function getAntecedentTexts({ annotation }: Editor, id: string): string[] {
  return getAntecedents(annotation, annotation.get(id)!).map(({ span }) => annotation.text.getSpanText(span));
}
