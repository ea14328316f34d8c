/** Sets a label, and updates the mention's chain. */
import { getAntecedents, getChain, getSoleTarget } from "../model/links.ts";
import { type Origin, getRelation } from "../model/markable.ts";
import { isReferring, NO_EXPLICIT_ANTECEDENT, PLEONASTIC, SPLIT } from "../model/roles.ts";
import type { Markable } from "../model/wire.ts";
import type { Draft } from "./draft.ts";
import { applyPartition, closeChainWithout } from "./partition.ts";
import { withoutRelation, withLabel } from "./values.ts";

export function setLabel(
  draft: Draft,
  markable: Markable,
  name: string,
  value: string,
  origin?: Origin,
): void {
  const { annotation } = draft;
  const { rules } = annotation;
  const { roles } = rules;
  const before = draft.getCurrentState(markable);
  let state = withLabel(annotation, before, name, value, origin);
  const [oldFunction, newFunction] = [annotation.getFunctionRole(before), annotation.getFunctionRole(state)];
  // Beside a pointer, a set holds only the link that the old function had. In full chains it holds more.
  const losesLink = roles.pointer
    ? oldFunction !== null && !(isReferring(oldFunction) && isReferring(newFunction))
    : newFunction === PLEONASTIC;
  const changesFunction = name === roles.function && oldFunction !== newFunction;
  if (changesFunction && losesLink) state = withoutRelation(state, roles.chain);
  if (name === roles.split && rules.getValueRole(SPLIT, value) === NO_EXPLICIT_ANTECEDENT) {
    if (getRelation(state, roles.pointer) || getAntecedents(annotation, before).length)
      state = withoutRelation(withoutRelation(state, roles.pointer), roles.chain);
  }
  draft.put(state);

  const lostPointer = getSoleTarget(annotation, before) !== undefined && !getRelation(state, roles.pointer);
  const lostSet = getRelation(before, roles.chain) !== "" && !getRelation(state, roles.chain);
  // The first pronoun of a chain has no link of its own to lose.
  const stopsReferring =
    changesFunction && rules.requiresNounPhrase && isReferring(oldFunction) && !isReferring(newFunction);
  if (!lostPointer && !lostSet && !stopsReferring) return;
  if (getSoleTarget(annotation, state) || getRelation(state, roles.chain))
    applyPartition(draft, [getChain(annotation, annotation.getByAddress(markable)!)]);
  else closeChainWithout(draft, markable);
}
