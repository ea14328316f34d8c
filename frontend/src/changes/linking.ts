/** Linking a mention to its antecedents, by pointer where the scheme has one and otherwise by set. */
import {
  getAntecedents,
  getChain,
  getDependents,
  isChainHead,
  getOtherSetMembers,
  getSoleTarget,
} from "../model/links.ts";
import {
  getAddress,
  type Origin,
  formatPointer,
  getRelation,
  getTargets,
  withValue,
} from "../model/markable.ts";
import {
  ANAPHORIC,
  CATAPHORIC,
  FUNCTION,
  isReferring,
  PEER_LINKED_FUNCTIONS,
  SIMPLE_ANTECEDENT,
  SPLIT,
  SPLIT_REFERENCE,
} from "../model/roles.ts";
import { type Span, mergeRanges, getStart, subtractRange } from "../model/span.ts";
import type { Markable, Suggestion } from "../model/wire.ts";
import { UnsupportedLinkError, type Draft } from "./draft.ts";
import { createMarkable } from "./markables.ts";
import { applyPartition, closeChainWithout } from "./partition.ts";
import { withoutRelation, withLabel, reconcileValues, withValueRole } from "./values.ts";

/** Returns `mention` with the function that a link to `span` implies. */
function withImpliedFunction(draft: Draft, mention: Markable, span: Span, suggestion?: Suggestion): Markable {
  const { annotation } = draft;
  const { rules } = annotation;
  const functionRole = annotation.getFunctionRole(mention);
  // A comparative, say, has an antecedent without being anaphoric.
  if (
    functionRole &&
    !isReferring(functionRole) &&
    annotation.getApplicableAttributes(mention).has(rules.roles.split ?? "")
  )
    return mention;
  const implied = getStart(span) > getStart(mention.span) ? CATAPHORIC : ANAPHORIC;
  return withValueRole(
    annotation,
    mention,
    FUNCTION,
    implied,
    rules.getValueRole(FUNCTION, suggestion?.function) === implied ? "accepted" : "manual",
  );
}

function setPointer(draft: Draft, mention: Markable, newTargets: Markable[], origin: Origin): void {
  const { annotation } = draft;
  const { pointer, chain } = annotation.rules.roles;
  const attribute = annotation.getApplicableAttributes(mention).get(pointer!)!;
  if (newTargets.length > (attribute.max_targets || newTargets.length))
    throw new UnsupportedLinkError("This scheme allows no more antecedents here.");
  if (
    newTargets.some(
      (markable) =>
        attribute.target_levels?.length && !attribute.target_levels.includes(getAddress(markable).level),
    )
  ) {
    throw new UnsupportedLinkError(
      `This scheme links only to the level ${attribute.target_levels!.join(" or ")}.`,
    );
  }
  const value = formatPointer(newTargets.map(getAddress), mention);
  const isChanged = value !== getRelation(mention, pointer);
  const state = isChanged
    ? reconcileValues(
        annotation,
        mention,
        withoutRelation(withValue(mention, pointer!, value, origin), chain),
      )
    : mention;
  draft.put(
    withValueRole(annotation, state, SPLIT, newTargets.length > 1 ? SPLIT_REFERENCE : SIMPLE_ANTECEDENT),
  );
}

/** Adds `mention` to the set of `target`, creating the set if necessary. */
function joinSet(draft: Draft, mention: Markable, target: Markable, origin: Origin): void {
  const { annotation } = draft;
  const { chain, pointer } = annotation.rules.roles;
  if (!chain) throw new UnsupportedLinkError("This scheme has no link for that.");
  const setName = getRelation(draft.getCurrentState(target), chain) || draft.generateSetName();
  if (setName !== getRelation(draft.getCurrentState(target), chain))
    draft.put(withValue(draft.getCurrentState(target), chain, setName));
  const state = withoutRelation(mention, pointer);
  draft.put(setName === getRelation(state, chain) ? state : withValue(state, chain, setName, origin));
}

function isSplit({ annotation }: Draft, mention: Markable): boolean {
  return annotation.getLabelRole(mention, SPLIT) === SPLIT_REFERENCE;
}

/** Deletes the discontinuous markable that holds a split reference, if only `pronoun` uses it. */
function deleteSplitHolder(draft: Draft, pronoun: Markable, keptHolder?: Markable): void {
  const [holder, secondMember] = getOtherSetMembers(draft.annotation, pronoun);
  if (
    !holder ||
    secondMember ||
    holder.id === keptHolder?.id ||
    holder.span.length < 2 ||
    !isSplit(draft, pronoun)
  )
    return;
  if (!holder.comment && !draft.annotation.getPointerSources(holder).length)
    draft.write(getAddress(holder), null);
}

/**
 * Repair the chains around a mention whose new link is in `draft`. `target` is undefined for a pointer with
 * several targets, which joins no chain. The `followers` stay with the mention, and the rest of its old chain
 * stays together.
 */
function repairChains(
  draft: Draft,
  mention: Markable,
  target: Markable | undefined,
  followers: Markable[],
): void {
  const { annotation } = draft;
  const oldChain = getChain(annotation, mention);
  if (oldChain.length < 2) return;
  if (target && oldChain.includes(target)) return void applyPartition(draft, [oldChain]);
  const movedMembers = new Set([mention, ...followers]);
  const remainingMembers = oldChain.filter((member) => !movedMembers.has(member));
  if (movedMembers.size < 2) return void applyPartition(draft, [remainingMembers]);
  // Where antecedents must be NPs, a pointer to a pronoun only held the chain together while it had none.
  const pointsToPronoun = (member: Markable) =>
    annotation.isPronoun(getSoleTarget(annotation, member) ?? member);
  const stalePointers = new Set(
    target && annotation.rules.requiresNounPhrase
      ? followers.filter((member) => member !== mention && pointsToPronoun(member))
      : [],
  );
  applyPartition(
    draft,
    [remainingMembers, [...(target ? getChain(annotation, target) : []), ...movedMembers]],
    stalePointers,
  );
}

/**
 * Makes `target` the only antecedent of `mention`. If `target` is a linked pronoun, its antecedents are used.
 * The head of a chain moves with its chain; any other mention moves alone.
 */
export function linkMention(
  draft: Draft,
  mention: Markable,
  target: Markable,
  suggestion?: Suggestion,
): void {
  const { annotation } = draft;
  const { rules } = annotation;
  const { roles } = rules;
  const origin = suggestion?.antecedents[0] === target.id ? "accepted" : "manual";
  const followers = isChainHead(annotation, mention) ? getChain(annotation, mention) : [];
  const isTargetPronoun = rules.distinguishesPronouns && annotation.isPronoun(target);
  const isPeer = (markable: Markable) =>
    PEER_LINKED_FUNCTIONS.includes(annotation.getFunctionRole(markable) ?? "");
  if (isTargetPronoun && isPeer(target) && roles.chain && annotation.isPronoun(mention)) {
    joinSet(
      draft,
      withLabel(
        annotation,
        draft.getCurrentState(mention),
        roles.function,
        annotation.getLabels(target).get(roles.function!)!,
      ),
      target,
      "manual",
    );
    return repairChains(draft, mention, target, isPeer(mention) ? followers : []);
  }
  const inheritsAntecedents = isTargetPronoun && !rules.hasRootPointer;
  const inherited = new Set(
    inheritsAntecedents ? getAntecedents(annotation, target).map(({ markable }) => markable) : [],
  );
  inherited.delete(mention);
  const newTargets = inherited.size ? [...inherited] : [target];
  const state = withImpliedFunction(draft, draft.getCurrentState(mention), newTargets[0]!.span, suggestion);
  const usesPointer = annotation.getApplicableAttributes(state).has(roles.pointer ?? "");
  if (usesPointer) {
    setPointer(draft, state, newTargets, origin);
  } else {
    const sharesSplitHolder =
      [target, ...getOtherSetMembers(annotation, target)].some((markable) => isSplit(draft, markable)) &&
      newTargets[0]!.span.length > 1;
    deleteSplitHolder(draft, mention, target);
    joinSet(
      draft,
      withValueRole(annotation, state, SPLIT, sharesSplitHolder ? SPLIT_REFERENCE : SIMPLE_ANTECEDENT),
      target,
      origin,
    );
  }
  // An event pronoun that becomes anaphoric no longer shares its peers' referent.
  repairChains(
    draft,
    mention,
    usesPointer ? (newTargets.length > 1 ? undefined : newTargets[0]) : target,
    isPeer(mention) ? [] : followers,
  );
}

/** Adds `target` to the mention's split reference, or removes it if it is a part already. */
export function toggleSplitPart(draft: Draft, mention: Markable, target: Markable): void {
  const { annotation } = draft;
  const { roles } = annotation.rules;
  const currentAntecedents = getAntecedents(annotation, mention);
  if (!currentAntecedents.length) return linkMention(draft, mention, target);
  const state = withImpliedFunction(
    draft,
    mention,
    mergeRanges([...currentAntecedents[0]!.span, ...target.span]),
  );
  if (annotation.getApplicableAttributes(state).has(roles.pointer ?? "")) {
    const currentTargets = [...new Set(currentAntecedents.map(({ markable }) => markable))];
    const parts = currentTargets.includes(target)
      ? currentTargets.filter((markable) => markable !== target)
      : [...currentTargets, target];
    if (!parts.length) return unlinkMention(draft, mention);
    setPointer(draft, state, parts, "manual");
    const followers = isChainHead(annotation, mention)
      ? getChain(annotation, mention)
      : getDependents(annotation, mention);
    return repairChains(
      draft,
      mention,
      parts.length > 1 ? undefined : parts[0],
      followers.filter((follower) => !parts.includes(follower)),
    );
  }
  // With sets alone, the parts become one discontinuous markable in a set of its own, and keep their chains.
  const currentSpan = mergeRanges(currentAntecedents.flatMap(({ span }) => span));
  const isPart = !currentSpan.reduce(subtractRange, target.span).length;
  const span = isPart
    ? target.span.reduce(subtractRange, currentSpan)
    : mergeRanges([...currentSpan, ...target.span]);
  if (!span.length) return unlinkMention(draft, mention);
  const holder =
    annotation.findBySpan(span).find((markable) => markable !== mention) ??
    createMarkable(draft, span, roles.np_value);
  deleteSplitHolder(draft, mention, holder);
  joinSet(
    draft,
    withValueRole(annotation, state, SPLIT, span.length > 1 ? SPLIT_REFERENCE : SIMPLE_ANTECEDENT),
    holder,
    "manual",
  );
  repairChains(draft, mention, holder, []);
}

export function isLinked({ annotation }: Pick<Draft, "annotation">, mention: Markable): boolean {
  const { pointer, chain } = annotation.rules.roles;
  return getTargets(mention, pointer).length > 0 || getRelation(mention, chain) !== "";
}

/**
 * Removes `mention` from its chain. A pointer with several targets joins no chain, so only that pointer is
 * cleared.
 */
export function unlinkMention(draft: Draft, mention: Markable): void {
  const { annotation } = draft;
  const { pointer, chain } = annotation.rules.roles;
  const leavesChain = getTargets(mention, pointer).length < 2;
  if (!pointer) deleteSplitHolder(draft, mention);
  const state = reconcileValues(
    annotation,
    mention,
    withoutRelation(withoutRelation(mention, pointer), leavesChain ? chain : null),
  );
  draft.put(isSplit(draft, state) ? withValueRole(annotation, state, SPLIT, SIMPLE_ANTECEDENT) : state);
  if (leavesChain) closeChainWithout(draft, mention);
}
