/** Repeats corpus/antecedents.py and corpus/chains.py. Both sides run tests/cases/antecedents.json. */
import type { Annotation } from "./annotation.ts";
import { compareTextOrder, getRelation, getTargets } from "./markable.ts";
import { BRIDGING, CATAPHORIC, isReferring, RELATION, SPLIT, SPLIT_REFERENCE } from "./roles.ts";
import { getEnd, type Span, getStart } from "./span.ts";
import type { Markable } from "./wire.ts";

export interface Antecedent {
  markable: Markable;
  /** The markable's span, or one part of it where a discontinuous markable holds a split reference. */
  span: Span;
}

const toAntecedent = (markable: Markable): Antecedent => ({ markable, span: markable.span });

/** Returns the other members of the stored set of `mention`. */
export function getOtherSetMembers(annotation: Annotation, mention: Markable): Markable[] {
  return annotation
    .getSetMembers(getRelation(mention, annotation.rules.roles.chain))
    .filter(({ id }) => id !== mention.id);
}

/** Returns the targets of the antecedent pointer, or none if it is labelled as a bridging link. */
function getAntecedentAddresses({ rules }: Annotation, mention: Markable): ReturnType<typeof getTargets> {
  const relationName = rules.roles.attributes[RELATION];
  const isBridging =
    relationName && rules.getValueRole(RELATION, mention.values?.[relationName]) === BRIDGING;
  return isBridging ? [] : getTargets(mention, rules.roles.pointer);
}

/** Returns the pointer's targets if there is a pointer, otherwise the antecedents that the set implies. */
export function getAntecedents(annotation: Annotation, pronoun: Markable): Antecedent[] {
  const { rules } = annotation;
  const pointerTargets = getAntecedentAddresses(annotation, pronoun);
  if (pointerTargets.length)
    return pointerTargets.flatMap((target) => annotation.getByAddress(target) ?? []).map(toAntecedent);

  const members = getOtherSetMembers(annotation, pronoun).filter(
    (markable) => !(rules.distinguishesPronouns && annotation.isPronoun(markable)),
  );
  if (!members.length) return [];
  if (annotation.getLabelRole(pronoun, SPLIT) === SPLIT_REFERENCE) {
    return members.flatMap((markable) => markable.span.map((part) => ({ markable, span: [part] })));
  }
  const start = getStart(pronoun.span);
  const nearest =
    annotation.getFunctionRole(pronoun) === CATAPHORIC
      ? members.find(({ span }) => getStart(span) > start)
      : members.filter(({ span }) => getStart(span) < start).toSorted(compareByDistanceBefore(start))[0];
  return nearest ? [toAntecedent(nearest)] : [];
}

/** Returns a comparator for markables that start before `position`, nearest first. */
export function compareByDistanceBefore(position: number): (first: Markable, second: Markable) => number {
  const getClampedEnd = ({ span }: Markable) => Math.min(getEnd(span), position);
  return (first, second) =>
    getClampedEnd(second) - getClampedEnd(first) || getStart(second.span) - getStart(first.span);
}

/**
 * Returns the target of a pointer with exactly one target. A split reference joins no chain, so it has none.
 */
export function getSoleTarget(annotation: Annotation, mention: Markable): Markable | undefined {
  const [first, second] = annotation.isMention(mention) ? getAntecedentAddresses(annotation, mention) : [];
  return first && !second ? annotation.getByAddress(first) : undefined;
}

/** Returns `markable` and everything that sets and pointers connect it to, in text order. */
export function getChain(annotation: Annotation, markable: Markable): Markable[] {
  const members = new Set([markable]);
  const visitedSetNames = new Set([""]);
  for (const member of members) {
    const setName = annotation.isMention(member) ? getRelation(member, annotation.rules.roles.chain) : "";
    if (!visitedSetNames.has(setName))
      for (const setMember of annotation.getSetMembers(setName)) members.add(setMember);
    visitedSetNames.add(setName);
    members.add(getSoleTarget(annotation, member) ?? member);
    for (const source of annotation.getPointerSources(member))
      if (getSoleTarget(annotation, source) === member) members.add(source);
  }
  return [...members].toSorted(compareTextOrder);
}

/** Whether a mention has no antecedent within its chain, so that a new link replaces nothing. */
export function isChainHead(annotation: Annotation, mention: Markable): boolean {
  if (getSoleTarget(annotation, mention)) return false;
  const setMembers = getOtherSetMembers(annotation, mention);
  const refersForward = (setMember: Markable) =>
    annotation.getFunctionRole(setMember) === CATAPHORIC || getSoleTarget(annotation, setMember) === mention;
  if (setMembers.some((setMember) => compareTextOrder(setMember, mention) < 0 && !refersForward(setMember)))
    return false;
  return !(
    isReferring(annotation.getFunctionRole(mention)) &&
    setMembers.some((setMember) => !annotation.isPronoun(setMember))
  );
}

/** Returns `markable` and the mentions whose pointers lead to it, directly or through others. */
export function getDependents(annotation: Annotation, markable: Markable): Markable[] {
  const dependents = new Set([markable]);
  for (const member of dependents) {
    for (const source of annotation.getPointerSources(member))
      if (getSoleTarget(annotation, source) === member) dependents.add(source);
  }
  return [...dependents];
}

/**
 * Returns how many markables link to this one: by a pointer of any kind, or as pronouns for which it is the
 * nearest NP of their set.
 */
export function countIncomingLinks(annotation: Annotation, markable: Markable): number {
  let linkCount = annotation.getPointerSources(markable).length;
  if (!annotation.isMention(markable) || annotation.isPronoun(markable)) return linkCount;
  const { chain, pointer } = annotation.rules.roles;
  const members = annotation.getSetMembers(getRelation(markable, chain));
  for (const direction of [1, -1]) {
    for (
      let index = members.indexOf(markable) + direction;
      members[index] && annotation.isPronoun(members[index]!);
      index += direction
    ) {
      const isCataphor = annotation.getFunctionRole(members[index]!) === CATAPHORIC;
      if (!getRelation(members[index]!, pointer) && isCataphor === direction < 0) linkCount++;
    }
  }
  return linkCount;
}

/** Returns every chain of two or more mentions, ordered by first mention. */
export function getChains(annotation: Annotation): Markable[][] {
  const { chain, pointer } = annotation.rules.roles;
  const visited = new Set<Markable>();
  const allChains: Markable[][] = [];
  for (const mention of annotation.mentions) {
    if (visited.has(mention) || !(getRelation(mention, chain) || getRelation(mention, pointer))) continue;
    const members = getChain(annotation, mention);
    for (const member of members) visited.add(member);
    if (members.length > 1) allChains.push(members);
  }
  return allChains.toSorted((first, second) => compareTextOrder(first[0]!, second[0]!));
}
