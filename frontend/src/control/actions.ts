/** The actions on the selection that the keyboard and the mouse share. */
import { setLabel } from "../changes/labelling.ts";
import { isLinked, linkMention, toggleSplitPart, unlinkMention } from "../changes/linking.ts";
import { createMarkable, getNextAlternative, deleteMarkable, resizeMarkable } from "../changes/markables.ts";
import { acceptSuggestedValues, getSuggestedNames, withValueRole } from "../changes/values.ts";
import {
  canLink,
  type SearchResult,
  findLastCompatiblePronoun,
  takesAntecedent,
} from "../model/candidates.ts";
import { getMissingLabels } from "../model/checks.ts";
import { getAntecedents, getChain, countIncomingLinks } from "../model/links.ts";
import { ANAPHORIC, CATAPHORIC, FUNCTION, NO_EXPLICIT_ANTECEDENT, SPLIT } from "../model/roles.ts";
import { getAttributeName, findValueByName } from "../model/rules.ts";
import { getEnd, type TokenRange, type Span, mergeRanges, getStart } from "../model/span.ts";
import type { Attribute, Markable, Value } from "../model/wire.ts";
import type { Editor } from "./editor.ts";

export interface ValueChoice {
  attribute: Attribute;
  value: Value;
}

/** Returns "no explicit antecedent" if it applies to the selected pronoun, or will once that is anaphoric. */
export function getNoAntecedentChoice({ annotation, selected }: Editor): ValueChoice | undefined {
  const { roles } = annotation.rules;
  if (!selected) return undefined;
  const isUnlabelled = annotation.getFunctionRole(selected) === null;
  const attribute = annotation
    .getApplicableAttributes(
      isUnlabelled ? withValueRole(annotation, selected, FUNCTION, ANAPHORIC) : selected,
    )
    .get(roles.split ?? "");
  const value = annotation.rules.findValue(attribute, SPLIT, NO_EXPLICIT_ANTECEDENT);
  return attribute && value && { attribute, value };
}

/** Returns the applicable values that have a key. */
export function getValueChoices(editor: Editor): ValueChoice[] {
  const { annotation, selected } = editor;
  if (!selected || !annotation.isMention(selected)) return [];
  const attributes = [...annotation.getApplicableAttributes(selected).values()];
  const allChoices = attributes.flatMap((attribute) =>
    (attribute.values ?? []).map((value) => ({ attribute, value })),
  );
  return [...allChoices, getNoAntecedentChoice(editor)].filter((choice): choice is ValueChoice =>
    Boolean(choice?.value.key),
  );
}

/** Returns the function that assisted mode suggests for the selected pronoun, if that is unlabelled. */
export function getSuggestedFunction({
  annotation,
  selected,
  suggestion,
  readOnly,
}: Editor): Value | undefined {
  if (!selected || readOnly || annotation.getFunctionRole(selected) !== null) return undefined;
  return findValueByName(
    annotation.getApplicableAttributes(selected).get(annotation.rules.roles.function ?? ""),
    suggestion?.function,
  );
}

/**
 * Returns the antecedent that is drawn as a suggestion and that Enter accepts. It must fit the function on
 * display.
 */
export function getSuggestedAntecedent(editor: Editor): Markable | undefined {
  const { annotation, selected, suggestion } = editor;
  const antecedent = annotation.get(suggestion?.antecedents[0] ?? null);
  if (!selected || !antecedent || selected.certain || editor.search || !awaitsAntecedent(editor, selected))
    return undefined;
  const shownFunction =
    annotation.getFunctionRole(selected) ??
    annotation.rules.getValueRole(FUNCTION, getSuggestedFunction(editor)?.name);
  const impliedFunction = getStart(antecedent.span) > getStart(selected.span) ? CATAPHORIC : ANAPHORIC;
  return (shownFunction ?? impliedFunction) === impliedFunction && editor.candidates.includes(antecedent)
    ? antecedent
    : undefined;
}

/** Whether a mention can take an antecedent and has neither a link nor the label that it has none. */
export function awaitsAntecedent(editor: Editor, mention: Markable): boolean {
  const { annotation } = editor;
  return (
    takesAntecedent(annotation, mention) &&
    !isLinked(editor, mention) &&
    annotation.getLabelRole(mention, SPLIT) !== NO_EXPLICIT_ANTECEDENT
  );
}

export function setValue(editor: Editor, { attribute, value }: ValueChoice): void {
  const { annotation } = editor;
  const getValueOrigin = (name: string) =>
    getSuggestedFunction(editor)?.name.toLowerCase() === name.toLowerCase() ? "accepted" : "manual";
  const functionName = annotation.rules.roles.function;
  editor.changeSelected((draft, selected) => {
    const applicable = annotation.getApplicableAttributes(selected);
    const anaphoric = annotation.rules.findValue(
      applicable.get(functionName ?? ""),
      FUNCTION,
      ANAPHORIC,
    )?.name;
    if (anaphoric && !applicable.has(getAttributeName(attribute)))
      setLabel(draft, selected, functionName!, anaphoric, getValueOrigin(anaphoric));
    setLabel(
      draft,
      selected,
      getAttributeName(attribute),
      value.name,
      getAttributeName(attribute) === functionName ? getValueOrigin(value.name) : "manual",
    );
  });
}

export function hasSuggestions(editor: Editor): boolean {
  const { annotation, selected } = editor;
  if (!selected || editor.readOnly || selected.certain || !annotation.isMention(selected)) return false;
  return (
    getSuggestedNames(annotation, selected).length > 0 ||
    getSuggestedFunction(editor) !== undefined ||
    getSuggestedAntecedent(editor) !== undefined
  );
}

/** Accepts the suggestions, or advances if there are none and the selection is complete. */
export function acceptSuggestions(editor: Editor): void {
  const { annotation, selected } = editor;
  const suggested = getSuggestedFunction(editor);
  const antecedent = getSuggestedAntecedent(editor);
  if (hasSuggestions(editor)) {
    editor.changeSelected((draft, pronoun) => {
      acceptSuggestedValues(draft, pronoun);
      // Values that depend on the suggested function were not visible, so they stay suggestions.
      if (suggested) setLabel(draft, pronoun, annotation.rules.roles.function!, suggested.name, "accepted");
      if (antecedent) linkMention(draft, pronoun, antecedent, editor.suggestion);
    });
  } else if (!selected || !annotation.unfinished.has(selected) || editor.readOnly) {
    return editor.advance();
  }
  const currentState = selected && annotation.getByAddress(selected);
  if (currentState && annotation.unfinished.has(currentState))
    editor.notice = `Still needed: ${getMissingLabels(annotation, currentState).join(", ")}. ↓ skips this pronoun.`;
}

/**
 * Links the selection to a markable, or to a new NP on `span`. With `part`, toggles a part of a split
 * reference.
 */
export function linkTo(editor: Editor, { span, markable }: SearchResult, { part = false } = {}): void {
  const { annotation, selected } = editor;
  if (!selected || markable === selected || !canLink(annotation, selected)) return;
  const existing = markable ?? annotation.findBySpan(span).find((candidate) => candidate !== selected);
  const { np_value } = annotation.rules.roles;
  editor.search =
    editor.selectedRange =
    editor.pickerPosition =
    editor.previewSpan =
    editor.lastCompletedKey =
      null;
  if (part)
    editor.applyChange((draft) =>
      toggleSplitPart(draft, selected, existing ?? createMarkable(draft, span, np_value)),
    );
  else
    editor.changeSelected((draft) =>
      linkMention(draft, selected, existing ?? createMarkable(draft, span, np_value), editor.suggestion),
    );
  editor.scrollTarget ??= getStart(selected.span);
}

export function copyLastLink(editor: Editor): void {
  const lastPronoun = editor.selected && findLastCompatiblePronoun(editor.annotation, editor.selected);
  if (!lastPronoun) {
    editor.notice = "No earlier pronoun of this kind has an antecedent.";
    return;
  }
  editor.changeSelected((draft, selected) => linkMention(draft, selected, lastPronoun));
}

/** Clears the selection's link, or its function if it has no link. */
export function clearLinkOrFunction(editor: Editor): void {
  const { annotation, selected } = editor;
  if (!selected) return;
  const functionAttribute = annotation
    .getApplicableAttributes(selected)
    .get(annotation.rules.roles.function ?? "");
  editor.applyChange((draft) => {
    if (isLinked(editor, selected)) unlinkMention(draft, selected);
    else if (functionAttribute?.unlabelled)
      setLabel(draft, selected, getAttributeName(functionAttribute), functionAttribute.unlabelled);
  });
}

export function deleteSelected(editor: Editor): void {
  const { annotation, selected } = editor;
  if (!selected) return;
  const [linkCount, chainSize] = [
    countIncomingLinks(annotation, selected),
    getChain(annotation, selected).length,
  ];
  if (!editor.applyChange((draft) => deleteMarkable(draft, selected))) return;
  if (annotation.isPronoun(selected)) editor.selectUnfinished();
  const removedLinks = linkCount
    ? `, and ${linkCount === 1 ? "1 link to it is" : `${linkCount} links to it are`} removed`
    : "";
  const remainingChain = chainSize > 2 ? " The rest of its chain stays together." : "";
  editor.notice = `“${annotation.text.getSpanText(selected.span)}” is no longer marked${removedLinks}.${remainingChain} Ctrl+Z undoes this.`;
}

export function toggleUnsure(editor: Editor): void {
  const { selected } = editor;
  if (selected) editor.applyChange((draft) => draft.put({ ...selected, unsure: !selected.unsure }));
}

/** Returns the markable whose span the keys adjust: a pronoun's latest antecedent, or else the selection. */
export function getActiveMarkable({ annotation, selected, lastCompletedKey }: Editor): Markable | undefined {
  if (!selected || !annotation.rules.distinguishesPronouns || !annotation.isPronoun(selected))
    return selected;
  const previous = annotation.get(lastCompletedKey);
  const antecedent =
    (previous && getAntecedents(annotation, previous).at(-1)) ?? getAntecedents(annotation, selected).at(-1);
  return antecedent && annotation.isMention(antecedent.markable) ? antecedent.markable : selected;
}

export function setSpan(editor: Editor, markable: Markable, span: Span): void {
  editor.selectedRange = editor.previewSpan = null;
  editor.applyChange((draft) => resizeMarkable(draft, markable, span));
}

export function cycleSpan(editor: Editor, direction: 1 | -1): void {
  const markable = getActiveMarkable(editor);
  const span = markable && getNextAlternative(markable, direction);
  if (span) setSpan(editor, markable, span);
  else editor.notice = "There is no other span to suggest. Shift and the arrows move its edges.";
}

/** Moves one edge of the selected range, or else of the active markable, by a word or a clause. */
export function moveEdge(
  editor: Editor,
  edge: "start" | "end",
  direction: 1 | -1,
  unit: "word" | "clause" = "word",
): void {
  const markable = getActiveMarkable(editor);
  const span = editor.selectedRange ? [editor.selectedRange] : markable?.span;
  if (!span) return;
  const partIndex = edge === "start" ? 0 : span.length - 1;
  const moveBoundary = (boundary: number) =>
    unit === "word" ? boundary + direction : editor.annotation.text.findClauseBoundary(boundary, direction);
  const moved: TokenRange =
    edge === "start"
      ? [moveBoundary(getStart(span)), span[partIndex]![1]]
      : [span[partIndex]![0], moveBoundary(getEnd(span))];
  if (moved[0] < 0 || moved[1] > editor.annotation.text.words.length) return;
  const resized = mergeRanges(span.with(partIndex, moved));
  if (editor.selectedRange) editor.selectedRange = resized[0] ?? editor.selectedRange;
  else setSpan(editor, markable!, resized);
}

export interface RangeAction {
  label: string;
  run: () => void;
}

/** Returns the actions for the selected range. Enter runs the first, and a digit any of them. */
export function getRangeActions(editor: Editor): RangeAction[] {
  const { annotation, selectedRange, selected } = editor;
  if (!selectedRange || editor.readOnly) return [];
  const { rules, text } = annotation;
  const mention = rules.getAttribute(rules.roles.mention);
  const kinds = mention?.values
    ?.map(({ name: formatMarkable }) => formatMarkable)
    .filter((formatMarkable) => formatMarkable.toLowerCase() !== mention.unlabelled);
  const createMarkAction = (kind: string | null) => () => {
    const isPronoun = rules.roles.pronoun_values.includes(kind?.toLowerCase() ?? "");
    const existing = annotation
      .findBySpan([selectedRange])
      .find((markable) => !kind || annotation.isPronoun(markable) === isPronoun);
    if (existing) {
      editor.select(existing, { scroll: false });
      editor.notice = "These words are marked already, so that markable is selected.";
      return;
    }
    let created: Markable | undefined;
    if (editor.applyChange((draft) => (created = createMarkable(draft, [selectedRange], kind))))
      editor.select(created, { scroll: false });
  };
  const rangeActions = (kinds ?? [null]).map((kind) => ({
    label: `New ${kind?.replace(/^[nv]p$/, (abbreviation) => abbreviation.toUpperCase()) ?? "markable"}`,
    run: createMarkAction(kind),
  }));
  if (!selected || !annotation.isMention(selected)) return rangeActions;

  const formatMarkable = (markable: Markable) => `“${text.abbreviateSpan(markable.span, 24)}”`;
  const activeMarkable = getActiveMarkable(editor) ?? selected;
  rangeActions.push({
    label: `Add as a part of ${formatMarkable(activeMarkable)}`,
    run: () => setSpan(editor, activeMarkable, mergeRanges([...activeMarkable.span, selectedRange])),
  });
  if (
    !canLink(annotation, selected) ||
    selected.span.some(([start, end]) => start <= selectedRange[0] && selectedRange[1] <= end)
  )
    return rangeActions;
  const addPartAction = {
    label: "Another antecedent (split reference)",
    run: () => linkTo(editor, { span: [selectedRange] }, { part: true }),
  };
  const linkAction = {
    label: `Antecedent of ${formatMarkable(selected)}`,
    run: () => linkTo(editor, { span: [selectedRange] }),
  };
  return [linkAction, ...rangeActions, ...(isLinked(editor, selected) ? [addPartAction] : [])];
}
