import { describe, expect, test } from "vitest";
import { mergeChains, splitChain } from "../src/changes/chains.ts";
import { linkTo } from "../src/control/actions.ts";
import type { Editor } from "../src/control/editor.ts";
import { setQuery } from "../src/control/search.ts";
import { Annotation } from "../src/model/annotation.ts";
import { getWarnings } from "../src/model/checks.ts";
import { getChains } from "../src/model/links.ts";
import { isSameState, getTargets } from "../src/model/markable.ts";
import { createEditor, pressKeys } from "./headlessEditor.ts";
import { createRandomInt } from "./random.ts";
import { getAntecedentTexts, LINKING_SCHEMES, buildFixture } from "./fixtures.ts";

const TEXT = "[John] met [Mary] . *They talked . *He asked , *she told *him .";
const getChainTexts = ({ annotation }: Editor) =>
  getChains(annotation).map((members) => members.map(({ span }) => annotation.text.getSpanText(span)));
const pressOn = (editor: Editor, id: string, keys: string) => (
  editor.select(editor.annotation.get(id)),
  pressKeys(editor, keys)
);

describe.each(["pointer and set", "set alone"])("with %s", (scheme) => {
  function createLinkedEditor(): Editor {
    const editor = createEditor(buildFixture(TEXT, scheme));
    pressOn(editor, "He", "2");
    pressOn(editor, "she", "1");
    pressOn(editor, "him", "Space");
    return editor;
  }

  test("a split reference fuses no chains, and can be taken apart again", () => {
    const editor = createLinkedEditor();
    pressOn(editor, "They", "Shift+2 Shift+1");
    expect(getAntecedentTexts(editor, "They")).toEqual(["John", "Mary"]);
    expect(editor.selected!.values!.split).toBe("split reference");
    expect(getChainTexts(editor)).toEqual(
      expect.arrayContaining([
        ["John", "He", "him"],
        ["Mary", "she"],
      ]),
    );
    pressKeys(editor, `Shift+${editor.candidates.findIndex(({ id }) => id === "John") + 1}`);
    expect(getChainTexts(editor)).toEqual([
      ["John", "He", "him"],
      ["Mary", "They", "she"],
    ]);
    expect(editor.selected!.values!.split).toBe("simple antecedent");
    expect(editor.annotation.mentions).toHaveLength(6);
  });

  test("a new link moves that pronoun alone", () => {
    const editor = createLinkedEditor();
    pressOn(editor, "He", "1");
    expect(getChainTexts(editor)).toEqual([
      ["John", "him"],
      ["Mary", "He", "she"],
    ]);
  });

  test("deleting an antecedent makes its pronoun unfinished", () => {
    const editor = createLinkedEditor();
    pressOn(editor, "Mary", "x");
    expect(editor.annotation.getMissingNames(editor.annotation.get("she")!)).toContain("antecedent");
  });

  test("chains merge and split", () => {
    const editor = createLinkedEditor();
    editor.applyChange((draft) => mergeChains(draft, getChains(editor.annotation)));
    expect(getChainTexts(editor)).toEqual([["John", "Mary", "He", "she", "him"]]);
    const [members] = getChains(editor.annotation);
    editor.applyChange((draft) => splitChain(draft, members!, new Set([members![1]!, members![3]!])));
    expect(getChainTexts(editor)).toEqual([
      ["John", "He", "him"],
      ["Mary", "she"],
    ]);
  });

  test("the checks warn of a link in the wrong direction or across sentences", () => {
    const editor = createEditor(buildFixture("When *he woke , [Tom] left . [Ida] stayed .", scheme));
    const getCurrentWarnings = () => getWarnings(editor.annotation, editor.annotation.get("he")!);
    pressKeys(editor, "1");
    expect([editor.annotation.get("he")!.values!.type, getCurrentWarnings()]).toEqual(["cataphoric", []]);
    pressOn(editor, "he", "a");
    expect(getCurrentWarnings()).toEqual(["Anaphoric, but the antecedent comes later."]);
    pressKeys(editor, "0");
    setQuery(editor, "ida");
    pressKeys(editor, "Enter");
    expect(getCurrentWarnings()).toEqual(["A cataphoric link should stay within its sentence."]);
  });
});

test("a link is the pointer alone, and dissolves an imported set that it leaves with one member", () => {
  const set = { values: { coref_class: "set_4" } };
  const editor = createEditor(buildFixture(TEXT, undefined, { John: set, They: set }));
  pressKeys(editor, "1");
  expect(editor.sync.queue.flatMap(({ steps }) => steps.map(({ id }) => id))).toEqual(["They", "John"]);
  expect(editor.selected!.values).toMatchObject({ antecedent: "Mary", coref_class: "empty" });
});

test("linking to a pronoun takes its antecedent, and warns if it has none", () => {
  const editor = createEditor(buildFixture(TEXT));
  const linkHim = () => linkTo(editor, { markable: editor.annotation.get("He")!, span: [[7, 8]] });
  editor.select(editor.annotation.get("him"));
  linkHim();
  expect(getWarnings(editor.annotation, editor.selected!)).toEqual([
    "The antecedent is a pronoun. Link a noun phrase.",
  ]);
  pressOn(editor, "He", "2");
  editor.select(editor.annotation.get("him"));
  linkHim();
  expect(getAntecedentTexts(editor, "him")).toEqual(["John"]);
});

test("event pronouns are linked through the set, until the function changes", () => {
  const editor = createEditor(buildFixture("[It] broke . *That hurt , and *this too ."));
  pressKeys(editor, "e e 1");
  expect(getChainTexts(editor)).toEqual([["That", "this"]]);
  expect(editor.selected!.values!.coref_class).toMatch(/^set_\d{1,9}$/);
  pressKeys(editor, "p");
  expect(getChainTexts(editor)).toEqual([]);
});

test("candidates are ordered by distance, without the NP that the pronoun begins", () => {
  const editor = createEditor(buildFixture("[[Ida] 's cat] saw [a dog] in [*its bed] near [the door] ."));
  expect(editor.candidates.map(({ id }) => id)).toEqual(["a_dog", "Ida_'s_cat", "Ida", "the_door"]);
});

test("the span of the antecedent just linked can be repaired after moving on", () => {
  const overrides = { the_man: { head: 1, alternatives: [[[0, 4]], [[1, 2]]] as const } };
  const editor = createEditor(
    buildFixture("[the man] from Rome in Italy , *he left . *It rains .", undefined, overrides),
  );
  pressKeys(editor, "1 i");
  const pressAndGetAntecedent = (keys: string) => (
    pressKeys(editor, keys),
    getAntecedentTexts(editor, "he")[0]
  );
  expect(
    ["w", "w", "w", "Shift+W", "Shift+ArrowRight", "Ctrl+Shift+ArrowLeft", "Shift+End"].map(
      pressAndGetAntecedent,
    ),
  ).toEqual([
    "the man from Rome",
    "man",
    "the man",
    "man",
    "man from",
    "the man from",
    "the man from Rome in Italy",
  ]);
  expect(editor.selected!.id).toBe("It");
});

test.each([
  ["spoken", 'I said , " [Ida] , come here " . *She came .', 1],
  ["spoken", '[Ida] said , " *She is late . "', 0],
  ["spoken", 'I said , " [Ida] says *she is late . "', 0],
  ["spoken", 'I read " [Dune] " . *It is long .', 0],
  ["written", 'I said , " [Ida] , come here " . *She came .', 0],
] as const)(
  "in the %s genre, a link in «%s» has %i warnings about a quotation",
  (genre, text, warningCount) => {
    const fixture = buildFixture(text);
    const editor = createEditor({ ...fixture, scheme: { ...fixture.scheme, genre } });
    pressKeys(editor, "1");
    expect(getWarnings(editor.annotation, editor.annotation.pronouns[0]!)).toEqual(
      Array(warningCount).fill(expect.stringContaining("inside a quotation")),
    );
  },
);

test("a scheme's limit on targets is kept", () => {
  const editor = createEditor(buildFixture(TEXT, "pointer alone"));
  pressKeys(editor, "Shift+1 Shift+2");
  expect([getAntecedentTexts(editor, "They"), editor.notice]).toEqual([
    ["Mary"],
    "This scheme allows no more antecedents here.",
  ]);
});

const KEYS =
  "a c e p s y n i l u d g q x w 1 2 3 Shift+1 Shift+2 Shift+3 Space Enter Backspace ArrowLeft ArrowRight Shift+ArrowDown Shift+ArrowUp Shift+ArrowRight Ctrl+Shift+ArrowLeft Shift+End".split(
    " ",
  );

test.each(LINKING_SCHEMES)(
  "with %s, any keys leave valid links and indexes, and undo and redo are exact",
  (scheme) => {
    for (let seed = 0; seed < 60; seed++) {
      const randomInt = createRandomInt(seed);
      const fixture = buildFixture(`${TEXT} [[Ida] 's dog] saw *us and *you .`, scheme);
      const editor = createEditor(fixture);
      const { annotation } = editor;
      const original = [...annotation.mentions];
      for (let count = 0; count < 60; count++) pressKeys(editor, KEYS[randomInt(KEYS.length)]!);

      const finalMentions = [...annotation.mentions];
      const rebuilt = new Annotation(annotation.text, fixture.scheme, finalMentions);
      expect([annotation.pronouns, annotation.unfinished, annotation.unfinishedCountByCell]).toEqual([
        rebuilt.pronouns,
        rebuilt.unfinished,
        rebuilt.unfinishedCountByCell,
      ]);
      expect(
        finalMentions
          .flatMap((markable) => getTargets(markable, fixture.scheme.roles.pointer))
          .filter((target) => !annotation.getByAddress(target)),
      ).toEqual([]);
      const hasMentions = (states: typeof finalMentions) =>
        states.length === annotation.mentions.length &&
        states.every((state, index) => isSameState(state, annotation.mentions[index]!));
      while (editor.canUndo) editor.undo();
      expect(hasMentions(original)).toBe(true);
      while (editor.canRedo) editor.redo();
      expect(hasMentions(finalMentions)).toBe(true);
    }
  },
);
