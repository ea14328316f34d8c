/** Creating, resizing and deleting markables. */
import { getChain, compareByDistanceBefore } from "../model/links.ts";
import { type Address, getAddress, formatPointer, getTargets, withValue } from "../model/markable.ts";
import { SIMPLE_ANTECEDENT, SPLIT } from "../model/roles.ts";
import { findValueByName } from "../model/rules.ts";
import { covers, isSameSpan, getTokenCount, type Span, getStart } from "../model/span.ts";
import type { Markable, Step } from "../model/wire.ts";
import type { Draft } from "./draft.ts";
import { closeChainWithout } from "./partition.ts";
import { reconcileValues, withValueRole } from "./values.ts";

/** Creates and returns a markable with the mention value `kind`, such as "pronoun". */
export function createMarkable(draft: Draft, span: Span, kind: string | null): Markable {
  const { rules } = draft.annotation;
  const { mention } = rules.roles;
  const value = findValueByName(rules.getAttribute(mention), kind);
  const emptyState: Markable = { id: draft.generateMarkableId(), level: rules.level, span };
  const created = reconcileValues(
    draft.annotation,
    null,
    mention && value ? withValue(emptyState, mention, value.name) : emptyState,
  );
  draft.put(created);
  return created;
}

export function resizeMarkable(draft: Draft, markable: Markable, span: Span): void {
  const before = draft.getCurrentState(markable);
  if (!span.length || isSameSpan(span, before.span)) return;
  const { head, alternatives = [], ...rest } = before;
  const state = { ...rest, span };
  // The old span replaces the selected alternative, so that cycling returns to it.
  const remainingSpans = alternatives.filter((alternative) => !isSameSpan(alternative, span));
  if (remainingSpans.length < alternatives.length) remainingSpans.push(before.span);
  const keepsHead = head !== undefined && covers(span, head);
  const parserFields = keepsHead
    ? { head, alternatives: remainingSpans }
    : head === undefined
      ? { alternatives: remainingSpans }
      : {};
  draft.put(reconcileValues(draft.annotation, before, { ...state, ...parserFields }));
}

/** Returns the next wider or narrower of the parser's spans, wrapping around. */
export function getNextAlternative(
  { span, alternatives = [] }: Markable,
  direction: 1 | -1,
): Span | undefined {
  const spans = [span, ...alternatives].toSorted(
    (first, second) => getTokenCount(first) - getTokenCount(second) || first[0]![0] - second[0]![0],
  );
  return spans.length > 1 ? spans.at((spans.indexOf(span) + direction) % spans.length) : undefined;
}

/**
 * Returns `source` without the pointer targets that `draft` has no markable for and that `isRemoved` accepts.
 */
function removeDeletedTargets(
  draft: Draft,
  source: Markable,
  isRemoved: (target: Address) => boolean,
  successor?: Markable,
): Markable {
  const { annotation } = draft;
  let state = source;
  for (const name of annotation.getPointerNames(source)) {
    const allTargets = getTargets(state, name);
    let keptTargets = allTargets.filter((target) => draft.getByAddress(target) || !isRemoved(target));
    if (keptTargets.length === allTargets.length) continue;
    const isAntecedent = name === annotation.rules.roles.pointer && annotation.isMention(state);
    if (
      isAntecedent &&
      keptTargets.length &&
      successor &&
      ![source, ...keptTargets].some((address) => annotation.getByAddress(address) === successor)
    )
      keptTargets.push(getAddress(successor));
    // A single remaining part is not the antecedent, and must not add the pronoun to that part's chain.
    if (isAntecedent && keptTargets.length < 2) keptTargets = [];
    state = withValue(state, name, formatPointer(keptTargets, state));
    if (isAntecedent && !keptTargets.length)
      state = withValueRole(annotation, state, SPLIT, SIMPLE_ANTECEDENT);
  }
  return state !== source && annotation.isMention(state) ? reconcileValues(annotation, source, state) : state;
}

/** Removes `deleted` from every pointer. In a split reference, `successor` replaces it. */
function removePointersTo(draft: Draft, deleted: Address, successor?: Markable): void {
  const { annotation } = draft;
  for (const stored of annotation.getPointerSources(deleted)) {
    const source = draft.getByAddress(getAddress(stored));
    if (source)
      draft.put(
        removeDeletedTargets(
          draft,
          source,
          (target) => annotation.getKey(target) === annotation.getKey(deleted),
          successor,
        ),
      );
  }
}

/** Deletes `markable`. The rest of its chain stays connected. */
export function deleteMarkable(draft: Draft, markable: Markable): void {
  const { annotation } = draft;
  const start = getStart(markable.span);
  const isPossibleAntecedent = (member: Markable) =>
    annotation.isMention(member) && !(annotation.rules.requiresNounPhrase && annotation.isPronoun(member));
  const earlierMembers = getChain(annotation, markable).filter(
    (member) => getStart(member.span) < start && isPossibleAntecedent(member),
  );
  draft.write(getAddress(markable), null);
  closeChainWithout(draft, markable);
  removePointersTo(draft, getAddress(markable), earlierMembers.toSorted(compareByDistanceBefore(start))[0]);
}

/** Writes the `after` state of each step regardless of the current state, and removes dangling pointers. */
export function applySteps(draft: Draft, steps: readonly Step[]): void {
  for (const step of steps) draft.write(step, step.after);
  for (const step of steps) {
    const state = draft.getByAddress(step);
    if (state)
      draft.write(
        step,
        removeDeletedTargets(draft, state, () => true),
      );
    else removePointersTo(draft, step);
  }
}
