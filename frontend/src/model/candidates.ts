/** Selects the candidate antecedents of a pronoun. */
import type { Annotation } from "./annotation.ts";
import { getAntecedents, compareByDistanceBefore, getOtherSetMembers } from "./links.ts";
import { getOrigin, getValue } from "./markable.ts";
import {
  AGREEMENT,
  CATAPHORIC,
  FIRST_MENTION,
  isReferring,
  PEER_LINKED_FUNCTIONS,
  PARTICIPANT_FUNCTIONS,
} from "./roles.ts";
import { covers, getEnd, type Span, getStart } from "./span.ts";
import type { Markable } from "./wire.ts";

export const MAX_CANDIDATES = 9;
/** Limits the candidate lists, in mentions. Search has no limit. */
const MAX_MENTION_DISTANCE = 400;

/** Forms that can share an antecedent. A form may be in several groups. */
const COMPATIBLE_FORM_GROUPS = [
  "he him his himself",
  "she her hers herself",
  "it its itself",
  "they them their theirs themselves themself",
  "er ihn ihm sein seine seinen seinem seiner seines",
  "es ihm sein seine seinen seinem seiner seines",
  "sie ihr ihnen ihre ihren ihrem ihrer ihres",
  "il le lui son sa ses",
  "elle la lui son sa ses",
  "ils eux les leur leurs",
  "elles les leur leurs",
  "ele o dele lhe",
  "ela a dela lhe",
  "eles os deles lhes",
  "elas as delas lhes",
].map((group) => new Set(group.split(" ")));

/** Whether the scheme gives this mention a link of its own. */
export function canLink(annotation: Annotation, mention: Markable): boolean {
  const { pointer, chain } = annotation.rules.roles;
  if (!pointer) return chain !== null;
  return annotation.isPronoun(mention) || annotation.getApplicableAttributes(mention).has(pointer);
}

/** Whether a link to a noun phrase is a likely next step, given the function so far. */
export function takesAntecedent(annotation: Annotation, mention: Markable): boolean {
  const { roles } = annotation.rules;
  const functionRole = annotation.getFunctionRole(mention);
  if (!canLink(annotation, mention)) return false;
  if (functionRole === null || isReferring(functionRole)) return true;
  if (getOrigin(mention, roles.function!) === "automatic")
    return !PARTICIPANT_FUNCTIONS.includes(functionRole);
  return (
    annotation.getApplicableAttributes(mention).has(roles.split ?? "") ||
    (!roles.pointer && functionRole === FIRST_MENTION)
  );
}

function* iterateBackward(
  annotation: Annotation,
  list: readonly Markable[],
  mention: Markable,
): Generator<Markable> {
  const mentionIndex = annotation.findIndexIn(list, mention);
  for (let index = mentionIndex - 1; index >= Math.max(0, mentionIndex - MAX_MENTION_DISTANCE); index--)
    yield list[index]!;
}

function isNounPhrase(annotation: Annotation, markable: Markable): boolean {
  return !annotation.rules.distinguishesPronouns || !annotation.isPronoun(markable);
}

/** Returns the mentions before `mention` that could be its antecedent, nearest first. */
export function findPrecedingCandidates(annotation: Annotation, mention: Markable): Markable[] {
  const start = getStart(mention.span);
  // "his" cannot refer to "his dog", but it can to "a man with his dog".
  const isOutsideOrHeadedEarlier = ({ span, head }: Markable) =>
    !covers(span, start) || (head ?? start) < start;
  return [...iterateBackward(annotation, annotation.mentions, mention)]
    .filter(
      (candidate) =>
        isNounPhrase(annotation, candidate) &&
        getStart(candidate.span) < start &&
        isOutsideOrHeadedEarlier(candidate),
    )
    .toSorted(compareByDistanceBefore(start));
}

function findFollowingCandidates(annotation: Annotation, mention: Markable): Markable[] {
  const { mentions, text } = annotation;
  const [, sentenceEnd] = text.sentences[text.getSentenceIndex(getStart(mention.span))]!;
  const mentionIndex = annotation.findIndexIn(mentions, mention) + 1;
  return mentions.slice(mentionIndex, mentionIndex + MAX_MENTION_DISTANCE).filter((candidate) => {
    const start = getStart(candidate.span);
    return start >= getEnd(mention.span) && start < sentenceEnd && isNounPhrase(annotation, candidate);
  });
}

/** Returns the candidates for the digit keys: those in `rankedIds`, then the others by distance. */
export function getCandidates(
  annotation: Annotation,
  mention: Markable,
  rankedIds: readonly string[] = [],
): Markable[] {
  const functionRole = annotation.getFunctionRole(mention);
  if (functionRole && PEER_LINKED_FUNCTIONS.includes(functionRole) && annotation.rules.roles.chain) {
    const peers = [...iterateBackward(annotation, annotation.pronouns, mention)];
    return peers
      .filter((candidate) => annotation.getFunctionRole(candidate) === functionRole)
      .slice(0, MAX_CANDIDATES);
  }
  if (!takesAntecedent(annotation, mention)) return [];
  const later = findFollowingCandidates(annotation, mention);
  if (functionRole === CATAPHORIC && later.length) return later.slice(0, MAX_CANDIDATES);
  const suggested = rankedIds
    .flatMap((id) => annotation.get(id) ?? [])
    .filter((candidate) => candidate !== mention);
  // Cataphora is rare, so following mentions get the last digit and any unused ones.
  const earlier = [...new Set([...suggested, ...findPrecedingCandidates(annotation, mention)])];
  return [
    ...new Set([...earlier.slice(0, later.length ? MAX_CANDIDATES - 1 : MAX_CANDIDATES), ...later]),
  ].slice(0, MAX_CANDIDATES);
}

/** Returns the last linked pronoun with a compatible form, such as "he" for "his". Space copies its link. */
export function findLastCompatiblePronoun(annotation: Annotation, pronoun: Markable): Markable | undefined {
  const { text, rules } = annotation;
  const functionRole = annotation.getFunctionRole(pronoun);
  if (!annotation.isPronoun(pronoun) || !takesAntecedent(annotation, pronoun) || functionRole === CATAPHORIC)
    return undefined;
  const form = text.getForm(pronoun.span);
  const groups = COMPATIBLE_FORM_GROUPS.filter((group) => group.has(form));
  const agreement = rules.roles.attributes[AGREEMENT] ?? null;
  const unlabelled = rules.getAttribute(agreement)?.unlabelled;
  const getNumber = (markable: Markable) => {
    const value = getValue(markable, agreement)?.toLowerCase();
    return value === unlabelled ? undefined : value;
  };
  let numberMismatch: Markable | undefined;
  for (const candidate of iterateBackward(annotation, annotation.pronouns, pronoun)) {
    const candidateForm = text.getForm(candidate.span);
    if (candidateForm !== form && !groups.some((group) => group.has(candidateForm))) continue;
    const hasLink =
      getAntecedents(annotation, candidate).length ||
      (!rules.roles.pointer && getOtherSetMembers(annotation, candidate).length);
    if (!hasLink) continue;
    // German "sie" is both "she" and "they".
    if (!getNumber(pronoun) || !getNumber(candidate) || getNumber(pronoun) === getNumber(candidate))
      return candidate;
    numberMismatch ??= candidate;
  }
  return numberMismatch;
}

/** A markable, or an unmarked span that becomes a markable when it is linked. */
export interface SearchResult {
  span: Span;
  markable?: Markable;
}

/**
 * Searches the whole text. An empty `query` returns recent antecedents, then the nearest not in
 * `visibleCandidates`.
 */
export function searchAntecedents(
  annotation: Annotation,
  mention: Markable,
  query: string,
  visibleCandidates: Markable[],
): SearchResult[] {
  const matchedMarkables = new Set<Markable>();
  const unmarkedResults: SearchResult[] = [];
  const start = getStart(mention.span);
  const recentAntecedents = new Set(
    [...iterateBackward(annotation, annotation.pronouns, mention)]
      .slice(0, 60)
      .flatMap((candidate) => getAntecedents(annotation, candidate).map(({ markable }) => markable)),
  );
  if (query.trim()) {
    // Every match before the pronoun ranks above every match after it.
    const getDistance = (position: number) =>
      position < start ? start - position : annotation.text.words.length + position;
    const matches = annotation.text
      .find(query)
      .toSorted((first, second) => getDistance(first[0]) - getDistance(second[0]));
    for (const match of matches.slice(0, 4 * MAX_CANDIDATES)) {
      const coveringMentions = annotation.findCovering(match[0]).filter((candidate) => candidate !== mention);
      for (const candidate of coveringMentions) matchedMarkables.add(candidate);
      if (!coveringMentions.length) unmarkedResults.push({ span: [match] });
    }
    const getRank = ({ span, markable }: SearchResult) =>
      markable && recentAntecedents.has(markable) ? 0 : getDistance(getStart(span));
    const results: SearchResult[] = [
      ...[...matchedMarkables].map((markable) => ({ span: markable.span, markable })),
      ...unmarkedResults,
    ];
    return results.toSorted((first, second) => getRank(first) - getRank(second)).slice(0, MAX_CANDIDATES);
  }
  const excludeVisible = (list: Iterable<Markable>) =>
    [...list].filter((candidate) => !visibleCandidates.includes(candidate));
  return [
    ...new Set([
      ...excludeVisible(recentAntecedents).slice(0, 4),
      ...excludeVisible(findPrecedingCandidates(annotation, mention)),
    ]),
  ]
    .slice(0, MAX_CANDIDATES)
    .map((markable) => ({ span: markable.span, markable }));
}
