import { expect, test } from "vitest";
import { getSuggestedAntecedent } from "../src/control/actions.ts";
import { handleKeyPress } from "../src/control/keys.ts";
import { beginTextEdit, commitTextEdit } from "../src/control/textEdit.ts";
import { createEditor, pressKeys } from "./headlessEditor.ts";
import { createRandomInt } from "./random.ts";
import { renameRoleHolders } from "./renaming.ts";
import { getAntecedentTexts, LINKING_SCHEMES, buildFixture } from "./fixtures.ts";

const asSuggested = (values: Record<string, string>) => ({
  values,
  origins: Object.fromEntries(Object.keys(values).map((name) => [name, "automatic" as const])),
});
const TEXT = "[John] met [Mary] . *He said *we know *you . *It rains .";
const createTalkEditor = () =>
  createEditor(
    buildFixture(TEXT, undefined, {
      He: asSuggested({ agreement: "singular" }),
      we: asSuggested({ type: "speaker reference" }),
      you: asSuggested({ type: "addressee reference", audience: "generic you" }),
    }),
  );

test("two keys for an anaphor, one for we, and one for a pleonastic", () => {
  const editor = createTalkEditor();
  pressKeys(editor, "2");
  expect(editor.selected!.id).toBe("He");
  pressKeys(editor, "Enter u Enter p");
  const { annotation } = editor;
  expect(annotation.unfinished.size).toBe(0);
  expect(getAntecedentTexts(editor, "He")).toEqual(["John"]);
  expect(annotation.get("He")!.origins).toEqual({ agreement: "accepted" });
  expect(annotation.get("we")).toMatchObject({
    values: { audience: "exclusive we" },
    origins: { type: "accepted" },
  });
});

test("a corrected suggestion is manual, and is removed when it stops applying", () => {
  const editor = createTalkEditor();
  pressKeys(editor, "2 l ArrowLeft");
  expect(editor.selected!.origins).toEqual({});
  pressKeys(editor, "p");
  expect(editor.selected!.values).toEqual({ mention: "pronoun", type: "pleonastic" });
});

test("an accepted suggestion is automatic again when it stops applying", () => {
  const editor = createTalkEditor();
  pressKeys(editor, "2 Enter ArrowLeft e");
  expect(editor.selected).toMatchObject({
    values: { agreement: "singular" },
    origins: { agreement: "automatic" },
  });
});

test("a value does not cross to another branch of the same name", () => {
  const editor = createTalkEditor();
  pressKeys(editor, "ArrowRight u ArrowLeft y");
  expect(editor.selected!.values).toEqual({ mention: "pronoun", type: "addressee reference" });
});

test("untouched values keep their spelling, also outside the scheme", () => {
  const values = { mention: "Pronoun", type: "Anaphoric", agreement: "they (sg.)", case: "Dative" };
  const editor = createEditor(buildFixture(TEXT, undefined, { He: { values } }));
  pressKeys(editor, "2");
  expect(editor.annotation.get("He")!.values).toEqual({
    ...values,
    antecedent: "John",
    split: "simple antecedent",
  });
});

test("a certain pronoun is skipped, and loses the flag when it is changed", () => {
  const editor = createEditor(
    buildFixture(TEXT, undefined, { He: { ...asSuggested({ type: "speaker reference" }), certain: true } }),
  );
  expect(editor.selected!.id).toBe("we");
  pressKeys(editor, "ArrowLeft p");
  expect(editor.selected).toMatchObject({ id: "He", values: { type: "pleonastic" } });
  expect(editor.selected!.certain).toBeUndefined();
});

test("a new pronoun is unlabelled even where the scheme's first value is a label", () => {
  const editor = createEditor(buildFixture("[John] saw him .", "set alone"));
  editor.selectedRange = [2, 3];
  pressKeys(editor, "1");
  expect(editor.selected!.id).toMatch(/^markable_\d{1,9}$/);
  expect(editor.selected!.values).toEqual({ mention: "pronoun", type: "none" });
});

test("a value with two keys", () => {
  const editor = createTalkEditor();
  pressKeys(editor, "z n");
  expect(editor.annotation.get("He")!.values!.mention).toBe("np");
});

test("a key held down labels one pronoun", () => {
  const editor = createTalkEditor();
  for (const repeat of [false, true, true]) handleKeyPress(editor, { key: "p", code: "KeyP", repeat });
  expect(editor.annotation.unfinished.size).toBe(3);
});

test.each([
  ["French 2", { key: "é", code: "Digit2" }, "anaphoric"],
  ["the number pad", { key: "2", code: "Numpad2" }, "anaphoric"],
  ["French a", { key: "a", code: "KeyQ" }, "anaphoric"],
  ["German y", { key: "y", code: "KeyZ" }, "addressee reference"],
  ["Caps Lock", { key: "P", code: "KeyP" }, "pleonastic"],
  ["Arabic, by key code", { key: "ح", code: "KeyP" }, "pleonastic"],
  ["German Shift+2", { key: '"', code: "Digit2", shiftKey: true }, "anaphoric"],
])("keyboard layouts: %s", (_, key, functionName) => {
  const editor = createTalkEditor();
  handleKeyPress(editor, key);
  expect(editor.annotation.get("He")!.values!.type).toBe(functionName);
});

test("suggestions that are taken are recorded as accepted, and others as manual", () => {
  const editor = createEditor(buildFixture("[John] met [Mary] . *He saw *her . *It rains ."));
  editor.suggestions = new Map([
    ["He", { function: "anaphoric", antecedents: ["John"] }],
    ["her", { function: "event", antecedents: ["John"] }],
    ["It", { function: "pleonastic", antecedents: [] }],
  ]);
  pressKeys(editor, "1 i 2 i Enter");
  expect([getAntecedentTexts(editor, "He"), getAntecedentTexts(editor, "her")]).toEqual([["John"], ["Mary"]]);
  expect(["He", "her", "It"].map((id) => editor.annotation.get(id)!.origins)).toEqual([
    { type: "accepted", antecedent: "accepted" },
    {},
    { type: "accepted" },
  ]);
});

test("control characters in pasted text become spaces, as the server would refuse them", () => {
  const editor = createTalkEditor();
  beginTextEdit(editor, editor.selected!, null).text = " one\ftwo\nthree\uFFFF";
  commitTextEdit(editor);
  beginTextEdit(editor, editor.selected!, "note").text = "four\u0002five";
  commitTextEdit(editor);
  expect([editor.selected!.comment, editor.selected!.values!.note]).toEqual(["one two\nthree", "four five"]);
});

test.each([
  ["Greek", { key: ";", code: "KeyQ" }, true],
  ["Hebrew", { key: "/", code: "KeyQ" }, true],
  ["Dvorak", { key: "'", code: "KeyQ" }, undefined],
])("the key in the position of Q on a %s layout", (_, key, expected) => {
  const editor = createTalkEditor();
  handleKeyPress(editor, key);
  expect(editor.selected!.unsure).toBe(expected);
});

test.each([
  ["anaphoric", "John", ["John"], "anaphoric"],
  [null, "John", ["John"], "anaphoric"],
  ["pleonastic", "John", [], "pleonastic"],
  ["anaphoric", "Tom", [], "anaphoric"],
])(
  "Enter accepts the function %s and the antecedent %s as far as they are drawn as suggestions",
  (functionName, antecedent, expectedLinks, expectedFunction) => {
    const editor = createEditor(buildFixture("[John] met [Mary] . *He saw [Tom] ."));
    editor.suggestions = new Map([["He", { function: functionName, antecedents: [antecedent] }]]);
    expect(getSuggestedAntecedent(editor)?.id).toBe(expectedLinks[0]);
    pressKeys(editor, "Enter");
    const { values, origins } = editor.annotation.get("He")!;
    expect([getAntecedentTexts(editor, "He"), values!.type, origins!.antecedent]).toEqual([
      expectedLinks,
      expectedFunction,
      expectedLinks[0] && "accepted",
    ]);
  },
);

test.each([
  ["1", [4, 5], "He"],
  ["2", [0, 1], "John"],
] as const)("marking words that have such a markable selects it", (key, range, id) => {
  const editor = createTalkEditor();
  editor.select(undefined);
  editor.selectedRange = range;
  pressKeys(editor, key);
  expect([editor.selected!.id, editor.sync.queue]).toEqual([id, []]);
});

test("without a mention attribute, the listed forms are the pronouns", () => {
  const fixture = buildFixture(TEXT);
  const roles = { ...fixture.scheme.roles, mention: null, pronoun_values: [], pronoun_forms: ["he", "it"] };
  expect(
    createEditor({ ...fixture, scheme: { ...fixture.scheme, roles } }).annotation.pronouns.map(
      ({ id }) => id,
    ),
  ).toEqual(["He", "It"]);
});

test.each(LINKING_SCHEMES)(
  "with %s, any keys have the same effect after every attribute and value is renamed",
  (scheme) => {
    const keys =
      "a c e p s y n i l d g x 1 2 Shift+1 Shift+2 Space Enter Backspace ArrowLeft ArrowRight".split(" ");
    for (let seed = 0; seed < 20; seed++) {
      const fixture = buildFixture(`${TEXT} [Ida] saw *him .`, scheme);
      const [original, renamed] = [fixture, renameRoleHolders(fixture)].map((content) => {
        const [editor, randomInt] = [createEditor(content), createRandomInt(seed)];
        return Array.from({ length: 30 }, () => {
          pressKeys(editor, keys[randomInt(keys.length)]!);
          const { annotation } = editor;
          const getSpans = (markables: { span: unknown }[]) => markables.map(({ span }) => span);
          const states = annotation.pronouns.map((pronoun) => [
            getAntecedentTexts(editor, pronoun.id),
            annotation.getMissingNames(pronoun).length,
            annotation.getFunctionRole(pronoun),
          ]);
          return JSON.stringify([editor.selected?.span, getSpans(editor.candidates), states]);
        });
      });
      expect(renamed).toEqual(original);
    }
  },
);
