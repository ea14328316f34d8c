import { expect, test } from "vitest";
import antecedentCases from "../../tests/cases/antecedents.json";
import linkCases from "../../tests/cases/links.json";
import quotationCases from "../../tests/cases/quotations.json";
import ruleCases from "../../tests/cases/rules.json";
import { Annotation } from "../src/model/annotation.ts";
import { findLinkError } from "../src/model/checks.ts";
import { getAntecedents, getChains } from "../src/model/links.ts";
import { Rules } from "../src/model/rules.ts";
import { Text } from "../src/model/text.ts";
import type { Markable } from "../src/model/wire.ts";
import { SCHEMES } from "./fixtures.ts";

test.each(ruleCases)("rules: $name", (testCase) => {
  const rules = new Rules(SCHEMES[testCase.scheme]!);
  const markable = {
    id: "it",
    span: [[0, 1]],
    level: rules.level,
    ...testCase.markable,
  } as unknown as Markable;
  expect(rules.isPronoun(markable, testCase.form)).toBe(testCase.pronoun);
  expect([...rules.getApplicableAttributes(markable, testCase.form).keys()]).toEqual(testCase.applicable);
  expect(rules.getMissingNames(markable, testCase.form)).toEqual(testCase.missing);
});

test.each(antecedentCases)("antecedents: $name", (testCase) => {
  const text = new Text({ words: Array(10).fill("word") });
  const annotation = new Annotation(
    text,
    SCHEMES[testCase.scheme]!,
    testCase.markables as unknown as Markable[],
  );
  expect(
    getAntecedents(annotation, annotation.get("it")!).map(({ markable, span }) => [markable.id, span]),
  ).toEqual(testCase.antecedents);
  expect(getChains(annotation).map((members) => members.map(({ id }) => id))).toEqual(testCase.chains);
});

test.each(linkCases)("links: $name", ({ scheme, markables, error }) => {
  const text = new Text({ words: Array(12).fill("word"), sentence_starts: [0, 8] });
  const annotation = new Annotation(text, SCHEMES[scheme]!, markables as unknown as Markable[]);
  expect(findLinkError(annotation, annotation.get("it")!)).toBe(error);
});

test.each(quotationCases)("quotations: $quoted", ({ sentences, quoted, ...layout }) => {
  const sentenceWords = sentences.map((sentence) => sentence.split(" "));
  const sentence_starts = sentenceWords.map((_, index) => sentenceWords.slice(0, index).flat().length);
  const text = new Text({ words: sentenceWords.flat(), sentence_starts, ...layout });
  expect(text.words.filter((_, index) => text.isQuoted(index)).join(" ")).toBe(quoted);
});

test("a bridging link on the antecedent pointer joins no chain", () => {
  const scheme = SCHEMES["pointer and set"]!;
  const roles = {
    ...scheme.roles,
    attributes: { ...scheme.roles.attributes, relation: "kind" },
    values: { ...scheme.roles.values, relation: { bridge: "bridging" } },
  };
  const markables: Markable[] = [
    { id: "house", span: [[0, 1]], values: { mention: "np" } },
    { id: "door", span: [[2, 3]], values: { mention: "np", antecedent: "house", kind: "Bridge" } },
    { id: "it", span: [[4, 5]], values: { mention: "pronoun", antecedent: "house", kind: "ident" } },
  ];
  const annotation = new Annotation(
    new Text({ words: Array(6).fill("word") }),
    { ...scheme, roles },
    markables,
  );
  expect(getAntecedents(annotation, annotation.get("door")!)).toEqual([]);
  expect(getChains(annotation).map((members) => members.map(({ id }) => id))).toEqual([["house", "it"]]);
});
