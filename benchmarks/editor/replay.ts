/**
 * Simulates an expert annotator who knows the gold answers. Every action goes through the editor's key and
 * mouse handling, and the result is compared with gold. actions.py sends the documents on standard input.
 */
import { json } from "node:stream/consumers";
import { getNextAlternative } from "../../frontend/src/changes/markables.ts";
import { getSuggestedNames } from "../../frontend/src/changes/values.ts";
import { getValueChoices, getRangeActions, getActiveMarkable } from "../../frontend/src/control/actions.ts";
import type { Editor } from "../../frontend/src/control/editor.ts";
import { selectRange } from "../../frontend/src/control/mouse.ts";
import { setQuery } from "../../frontend/src/control/search.ts";
import {
  type SearchResult,
  findLastCompatiblePronoun,
  searchAntecedents,
} from "../../frontend/src/model/candidates.ts";
import { getAntecedents } from "../../frontend/src/model/links.ts";
import { getAttributeName, findValueByName } from "../../frontend/src/model/rules.ts";
import { compareSpans, getEnd, isSameSpan, type Span, getStart } from "../../frontend/src/model/span.ts";
import type { Text } from "../../frontend/src/model/text.ts";
import type { Markable } from "../../frontend/src/model/wire.ts";
import { createEditor, type EditorFixture, pressKeys } from "../../frontend/tests/headlessEditor.ts";

interface GoldAnswer {
  span: Span;
  values: Record<string, string>;
  antecedents: Span[];
  unnamed: boolean;
}

/** `keys` select an antecedent ("typed x" is a letter of the query), and `repairs` correct its span. */
interface LinkPlan {
  method: string;
  keys: string[];
  repairs: string[];
}

/** An antecedent further away than this needs scrolling. */
const TOKENS_PER_SCREEN = 200;

const getCost = ({ keys, repairs }: LinkPlan) => keys.length + repairs.length;
const repeatKey = (count: number, positiveKey: string, negativeKey: string): string[] =>
  Array(Math.abs(count)).fill(count > 0 ? positiveKey : negativeKey);
const areSameSpans = (first: Span[], second: Span[]) =>
  JSON.stringify(first.toSorted(compareSpans)) === JSON.stringify(second.toSorted(compareSpans));

/**
 * Returns the fewest keys that move one edge of a span from `source` to `target`: by clauses, then by words.
 */
function getEdgeKeys(text: Text, source: number, target: number, outward: 1 | -1): string[] {
  const [modifier, stretch] = outward > 0 ? ["Shift", "Shift+End"] : ["Ctrl+Shift", "Shift+Home"];
  const byWords = repeatKey(target - source, `${modifier}+ArrowRight`, `${modifier}+ArrowLeft`);
  const next = text.findClauseBoundary(source, outward);
  const byClause =
    (target - source) * outward > 0 && next !== source
      ? [stretch, ...getEdgeKeys(text, next, target, outward)]
      : byWords;
  return byClause.length < byWords.length ? byClause : byWords;
}

/**
 * Returns the fewest keys that turn the result's span into `goldSpan`, or undefined if they do not overlap.
 */
function getRepairKeys(text: Text, { span, markable }: SearchResult, goldSpan: Span): string[] | undefined {
  if (isSameSpan(span, goldSpan)) return [];
  const options: [Span, string[]][] = [[span, []]];
  for (const [direction, key] of [
    [1, "w"],
    [-1, "Shift+W"],
  ] as const) {
    const spans = [span, ...(markable?.alternatives ?? [])];
    for (let [alternative, count] = [span, 1]; count < spans.length; count++) {
      alternative = getNextAlternative(
        { id: "", span: alternative, alternatives: spans.filter((candidate) => candidate !== alternative) },
        direction,
      )!;
      options.push([alternative, Array(count).fill(key)]);
    }
  }
  return options
    .filter(
      ([startSpan]) =>
        startSpan.length === 1 &&
        getStart(startSpan) < getEnd(goldSpan) &&
        getStart(goldSpan) < getEnd(startSpan),
    )
    .map(([startSpan, keys]) => [
      ...keys,
      ...getEdgeKeys(text, getStart(startSpan), getStart(goldSpan), -1),
      ...getEdgeKeys(text, getEnd(startSpan), getEnd(goldSpan), 1),
    ])
    .toSorted((first, second) => first.length - second.length)[0];
}

function findPlans(
  editor: Editor,
  goldSpan: Span,
  shift: string,
  mayRepair: (markable: Markable) => boolean,
): LinkPlan[] {
  const { annotation, candidates, selected } = editor;
  const linkPlans: LinkPlan[] = [];
  const addPlans = (method: string, prefixKeys: string[], results: SearchResult[]) =>
    results.forEach((result, index) => {
      const repairs = getRepairKeys(annotation.text, result, goldSpan);
      const { markable } = result;
      if (
        !repairs ||
        (markable && (annotation.isPronoun(markable) || (repairs.length && !mayRepair(markable))))
      )
        return;
      linkPlans.push({ method, keys: [...prefixKeys, `${shift}${index + 1}`], repairs });
    });
  addPlans(
    "digit",
    [],
    candidates.map((markable) => ({ markable, span: markable.span })),
  );
  addPlans("0 and a digit", ["0"], searchAntecedents(annotation, selected!, "", candidates));
  // A person types the start of the antecedent's first or last word, or of one between.
  for (const word of annotation.text.words.slice(getStart(goldSpan), getEnd(goldSpan)).slice(0, 12)) {
    for (
      let length = 1;
      length <= Math.min(word.length, 8) && linkPlans.every((plan) => getCost(plan) > length + 2);
      length++
    ) {
      const query = /^\P{L}/u.test(word) ? "" : word.slice(0, length);
      addPlans(
        "typing",
        ["0", ...[...query].map((letter) => `typed ${letter}`)],
        searchAntecedents(annotation, selected!, query, candidates),
      );
    }
  }
  return linkPlans.toSorted((first, second) => getCost(first) - getCost(second));
}

class SimulatedAnnotator {
  actions = 0;
  repairs = 0;
  method = "";
  readonly editor: Editor;
  readonly #usesMouse: boolean;

  constructor(editor: Editor, usesMouse: boolean) {
    this.editor = editor;
    this.#usesMouse = usesMouse;
  }

  pressKey(key: string): void {
    this.actions++;
    if (key.startsWith("typed ")) setQuery(this.editor, this.editor.search!.query + key.slice(6));
    else pressKeys(this.editor, key);
  }

  /** Drags over a range, and selects the menu entry that starts with `option`. */
  drag([start, end]: Span[number], option: string): void {
    selectRange(this.editor, start, end - 1);
    this.actions++;
    this.pressKey(
      String(getRangeActions(this.editor).findIndex(({ label }) => label.startsWith(option)) + 1),
    );
  }

  link(goldSpan: Span, pronoun: Markable, part: boolean): void {
    const { editor } = this;
    const first = goldSpan.slice(0, 1);
    // An NP that an earlier answer links to must not be resized.
    const [plan] = findPlans(
      editor,
      first,
      part ? "Shift+" : "",
      (markable) => !editor.annotation.getPointerSources(markable).length,
    );
    const scrollCount = Math.floor(Math.abs(getStart(pronoun.span) - getStart(goldSpan)) / TOKENS_PER_SCREEN);
    if (!plan || (this.#usesMouse && getCost(plan) > 2 + scrollCount)) {
      this.drag(
        first[0]!,
        getAntecedents(editor.annotation, editor.selected!).length ? "Another antecedent" : "Antecedent",
      );
      this.actions += scrollCount;
      this.method = "dragging";
    } else {
      for (const key of [...plan.keys, ...plan.repairs]) this.pressKey(key);
      this.repairs += plan.repairs.length;
      this.method = plan.method;
    }
    for (const range of goldSpan.slice(1)) {
      this.drag(range, "Add as a part");
      this.repairs += 2;
    }
  }

  annotate(answer: GoldAnswer): Markable {
    const { editor } = this;
    const { annotation } = editor;
    let pronoun = annotation.findBySpan(answer.span).find((markable) => annotation.isPronoun(markable));
    if (pronoun) editor.select(pronoun);
    else {
      editor.select(undefined);
      this.drag(answer.span[0]!, "New pronoun");
      this.repairs += 2;
      pronoun = editor.selected!;
    }
    const getState = () => annotation.getByAddress(pronoun)!;
    const returnToPronoun = () =>
      editor.selected !== getState() &&
      this.pressKey(editor.findNeighbour(annotation.pronouns, -1) === getState() ? "ArrowLeft" : "ArrowUp");
    const setLabel = (name: string, valueName?: string) => {
      returnToPronoun();
      editor.select(getState());
      this.pressKey(
        getValueChoices(editor).find(
          ({ attribute, value }) =>
            getAttributeName(attribute) === name && (!valueName || value.name === valueName),
        )!.value.key!,
      );
    };

    const lastPronoun = findLastCompatiblePronoun(annotation, pronoun);
    const getAntecedentSpans = (markable: Markable) =>
      getAntecedents(annotation, markable).map(({ span }) => span);
    if (answer.unnamed) this.pressKey("n");
    else if (
      answer.antecedents.length &&
      lastPronoun &&
      areSameSpans(getAntecedentSpans(lastPronoun), answer.antecedents)
    ) {
      this.pressKey("Space");
      this.method = "Space";
    } else {
      // Digits are hidden while a first or second person is suggested.
      if (answer.antecedents.length && !editor.candidates.length) setLabel("type", answer.values.type);
      for (const span of answer.antecedents) this.link(span, pronoun, answer.antecedents.length > 1);
    }
    // Where gold has no value, any value is accepted, but one must be set.
    const getGoldValue = (name: string) =>
      findValueByName(
        annotation.getApplicableAttributes(getState()).get(name),
        answer.values[name]?.replace(/^none$/, ""),
      )?.name;
    const isWrong = ([name, label]: [string, string | null]) =>
      label === null || (getGoldValue(name) ?? label) !== label;
    for (let wrong; (wrong = [...annotation.getLabels(getState())].find(isWrong));)
      setLabel(wrong[0], getGoldValue(wrong[0]));
    if (
      !getState().certain &&
      (getSuggestedNames(annotation, getState()).length ||
        (editor.selected === getState() && annotation.unfinished.size))
    )
      this.pressKey("Enter");

    const isCorrect =
      !annotation.unfinished.has(getState()) &&
      annotation.getFunctionRole(getState()) === answer.values.type &&
      areSameSpans(getAntecedentSpans(getState()), answer.antecedents);
    if (!isCorrect)
      throw new Error(
        `${JSON.stringify(answer)} ended as ${JSON.stringify([getState(), getAntecedentSpans(getState()), getActiveMarkable(editor), this.method])}`,
      );
    return getState();
  }
}

/**
 * A lower bound for MMAX2: one click to select, one for each value, and two for each link, without span
 * repairs.
 */
function countMmaxActions({ annotation }: Editor, completed: Markable, answer: GoldAnswer): number {
  const values = [...annotation.getLabels(completed).keys()].filter(
    (name) => name !== "mention" && name !== "split",
  );
  return (
    1 +
    values.length +
    2 * answer.antecedents.length +
    Number(answer.unnamed || answer.antecedents.length > 1)
  );
}

const { documents, mouse } = (await json(process.stdin)) as {
  documents: (EditorFixture & { answers: GoldAnswer[] })[];
  mouse: boolean;
};
const replayed = documents.flatMap((fixture) => {
  const editor = createEditor(fixture);
  return fixture.answers.map((answer) => {
    const annotator = new SimulatedAnnotator(editor, mouse);
    const mmax = countMmaxActions(editor, annotator.annotate(answer), answer);
    return {
      function: answer.values.type,
      method: annotator.method,
      actions: annotator.actions,
      repairs: annotator.repairs,
      mmax,
    };
  });
});
console.log(JSON.stringify(replayed));
