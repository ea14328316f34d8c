import { describe, expect, test } from "vitest";
import { splitChain } from "../src/changes/chains.ts";
import { linkTo } from "../src/control/actions.ts";
import type { Editor } from "../src/control/editor.ts";
import { clickMarkable } from "../src/control/mouse.ts";
import { getWarnings } from "../src/model/checks.ts";
import { getChains } from "../src/model/links.ts";
import { describeStep } from "../src/view/dialogs/describe.ts";
import { createEditor, pressKeys } from "./headlessEditor.ts";
import { runOperations } from "./partitionModel.ts";
import { getAntecedentTexts, LINKING_SCHEMES, buildFixture } from "./fixtures.ts";

const TEXT =
  "[Al] met [Bo] and [Cy] . *He said *he lost *his key , and *they helped *him . [Di] saw *them . *She left [Ed] .";
const getChainIds = ({ annotation }: Editor) =>
  getChains(annotation).map((members) => members.map(({ id }) => id).join(" "));

function linkIds(editor: Editor, mentionId: string, targetId: string, part = false): void {
  const markable = editor.annotation.get(targetId)!;
  editor.select(editor.annotation.get(mentionId));
  linkTo(editor, { markable, span: markable.span }, { part });
}

function splitOff(editor: Editor, ...ids: string[]): void {
  const detached = ids.map((id) => editor.annotation.get(id)!);
  const members = getChains(editor.annotation).find((chain) => chain.includes(detached[0]!))!;
  editor.applyChange((draft) => splitChain(draft, members, new Set(detached)));
}

function pressOn(editor: Editor, id: string, keys: string): void {
  editor.select(editor.annotation.get(id));
  pressKeys(editor, keys);
}

describe.each(LINKING_SCHEMES)("with %s", (scheme) => {
  function createChainOfFour(): Editor {
    const editor = createEditor(buildFixture(TEXT, scheme));
    for (const [mention, target] of [
      ["He", "Al"],
      ["he", "He"],
      ["his", "he"],
    ] as const)
      linkIds(editor, mention, target);
    return editor;
  }

  test("random chain operations equal those on a plain partition", () => {
    const operations = Array.from({ length: 100 }, (_, seed) =>
      runOperations(buildFixture(TEXT, scheme), seed, 40),
    )
      .flat()
      .map(({ operation }) => operation);
    expect([...new Set(operations)]).toEqual(
      expect.arrayContaining(["link", "unlink", "merge", "split", "takeOut", "delete", "undo"]),
    );
  });

  test.each([
    ["Al", "He he his"],
    ["He", "Al he his"],
    ["he", "Al He his"],
  ])("taking out or deleting %s leaves a chain of three", (id, expected) => {
    const editor = createChainOfFour();
    splitOff(editor, id);
    expect(getChainIds(editor)).toEqual([expected]);
    editor.undo();
    pressOn(editor, id, "x");
    expect(getChainIds(editor)).toEqual([expected]);
  });

  test("a split gives two chains of two, and linking the head of one brings it along", () => {
    const editor = createChainOfFour();
    splitOff(editor, "he", "his");
    expect(getChainIds(editor)).toEqual(["Al He", "he his"]);
    linkIds(editor, "he", "Bo");
    expect(getChainIds(editor)).toEqual(["Al He", "Bo he his"]);
    expect(getWarnings(editor.annotation, editor.annotation.get("his")!)).toEqual([]);
  });

  test("a new link moves a mention in the middle of a chain alone", () => {
    const editor = createChainOfFour();
    linkIds(editor, "He", "Bo");
    expect(getChainIds(editor)).toEqual(["Al he his", "Bo He"]);
  });

  test("a plain click on an NP links a pronoun without a link, and never replaces one", () => {
    const editor = createEditor(buildFixture(TEXT, scheme));
    // With the pointer alone, a pronoun is complete without a link, so a click selects.
    if (scheme === "pointer alone") linkIds(editor, "He", "Al");
    else clickMarkable(editor, editor.annotation.get("Al")!, false);
    editor.applyChange((draft) =>
      draft.put({ ...editor.annotation.get("He")!, origins: { type: "automatic" } }),
    );
    editor.select(editor.annotation.get("He"));
    expect(editor.annotation.unfinished.has(editor.selected!)).toBe(true);
    clickMarkable(editor, editor.annotation.get("Bo")!, false);
    expect([getAntecedentTexts(editor, "He"), editor.selected!.id]).toEqual([["Al"], "Bo"]);
  });

  test("deleting an NP counts the links to it", () => {
    const editor = createEditor(buildFixture(TEXT, scheme));
    for (const id of ["He", "he", "his"]) linkIds(editor, id, "Al");
    pressOn(editor, "Al", "x");
    expect(editor.notice).toBe(
      "“Al” is no longer marked, and 3 links to it are removed. The rest of its chain stays together. Ctrl+Z undoes this.",
    );
  });
});

test.each([
  ["pointers", false],
  ["pointers and imported sets", true],
])("a chain of %s that loses its only NP is to do again", (_, hasSets) => {
  const values = {
    ...(hasSets && { coref_class: "set_1" }),
    type: "anaphoric",
    agreement: "singular",
    antecedent: "Al",
  };
  const editor = createEditor(
    buildFixture(TEXT, undefined, {
      Al: { values: hasSets ? { coref_class: "set_1" } : {} },
      He: { values },
      he: { values },
    }),
  );
  pressOn(editor, "Al", "x");
  expect([getChainIds(editor), editor.annotation.getMissingNames(editor.annotation.get("He")!)]).toEqual([
    ["He he"],
    ["antecedent"],
  ]);
  linkIds(editor, "He", "Bo");
  expect([getAntecedentTexts(editor, "He"), getAntecedentTexts(editor, "he")]).toEqual([["Bo"], ["Bo"]]);
});

test("a cataphor keeps a later antecedent when its own is taken out", () => {
  const values = { coref_class: "set_1" };
  const editor = createEditor(
    buildFixture(TEXT, undefined, { Al: { values }, Di: { values }, Ed: { values } }),
  );
  linkIds(editor, "him", "Di");
  splitOff(editor, "Di");
  expect([getChainIds(editor), getAntecedentTexts(editor, "him")]).toEqual([["Al him Ed"], ["Ed"]]);
});

test("a pronoun that becomes pleonastic leaves the rest of its chain together", () => {
  const createLink = (antecedent: string) => ({ values: { type: "anaphoric", antecedent } });
  const editor = createEditor(
    buildFixture(TEXT, undefined, { He: createLink("Al"), he: createLink("He"), his: createLink("he") }),
  );
  pressOn(editor, "He", "p");
  expect(getChainIds(editor)).toEqual(["Al he his"]);
});

test("deleting a part of a split reference joins the pronoun to no chain", () => {
  const editor = createEditor(buildFixture(TEXT));
  linkIds(editor, "He", "Bo");
  for (const id of ["Al", "Bo"]) linkIds(editor, "they", id, true);
  pressOn(editor, "Al", "x");
  expect([getChainIds(editor), editor.annotation.getMissingNames(editor.annotation.get("they")!)]).toEqual([
    ["Bo He"],
    ["agreement", "antecedent"],
  ]);
});

test("an earlier mention of its chain replaces a deleted part of a split reference", () => {
  const values = { coref_class: "set_1" };
  const editor = createEditor(buildFixture(TEXT, undefined, { Al: { values }, Cy: { values } }));
  for (const id of ["Bo", "Cy"]) linkIds(editor, "they", id, true);
  pressOn(editor, "Cy", "x");
  expect(getAntecedentTexts(editor, "they")).toEqual(["Bo", "Al"]);
});

test("the history describes a set in words, also after it has been dissolved", () => {
  const editor = createEditor(buildFixture(TEXT, "set alone"));
  linkIds(editor, "He", "Al");
  const { steps } = editor.sync.queue[0]!;
  editor.undo();
  expect(describeStep(editor.annotation, steps[0]!, steps)).toBe("coref_class: with “He”");
  expect(describeStep(editor.annotation, steps[0]!, [])).toBe(
    "coref_class: with mentions that have since left it",
  );
});
