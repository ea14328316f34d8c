/** Sets and pointers other than coreference, such as bridging. */
import type { Annotation } from "../model/annotation.ts";
import {
  getAddress,
  NO_RELATION,
  formatPointer,
  getRelation,
  getTargets,
  withValue,
} from "../model/markable.ts";
import { getAttributeName } from "../model/rules.ts";
import type { Attribute, Markable } from "../model/wire.ts";
import { UnsupportedLinkError, type Draft } from "./draft.ts";
import { reconcileValues } from "./values.ts";

/** Returns a pointer's targets, or the other members of a set. */
export function getRelatedMarkables(
  annotation: Annotation,
  markable: Markable,
  attribute: Attribute,
): Markable[] {
  const name = getAttributeName(attribute);
  if (attribute.kind === "pointer")
    return getTargets(markable, name).flatMap((target) => annotation.getByAddress(target) ?? []);
  const setName = getRelation(markable, name);
  return setName
    ? annotation.mentions.filter(
        (candidate) => candidate !== markable && getRelation(candidate, name) === setName,
      )
    : [];
}

/** Relates `target` to `markable`, or removes that relation if it exists. */
export function toggleRelated(
  draft: Draft,
  markable: Markable,
  attribute: Attribute,
  target: Markable,
): void {
  const { annotation } = draft;
  const name = getAttributeName(attribute);
  const relatedMarkables = getRelatedMarkables(annotation, markable, attribute);
  const isRemoval = relatedMarkables.includes(target);
  if (attribute.kind === "pointer") {
    const newTargets = isRemoval
      ? relatedMarkables.filter((related) => related !== target)
      : [...relatedMarkables, target];
    if (!isRemoval && newTargets.length > (attribute.max_targets || newTargets.length))
      throw new UnsupportedLinkError("This scheme allows no more targets here.");
    return draft.put(
      reconcileValues(
        annotation,
        markable,
        withValue(markable, name, formatPointer(newTargets.map(getAddress), markable)),
      ),
    );
  }
  const setName = getRelation(markable, name) || getRelation(target, name) || draft.generateSetName();
  // MMAX2 cannot store a set with one member, so the set that `target` leaves may be dissolved.
  const remainingMembers =
    getRelation(target, name) === setName && !isRemoval
      ? []
      : getRelatedMarkables(annotation, target, attribute);
  if (remainingMembers.length === 1) draft.put(withValue(remainingMembers[0]!, name, NO_RELATION));
  draft.put(withValue(target, name, isRemoval ? NO_RELATION : setName));
  if (!isRemoval) draft.put(withValue(markable, name, setName));
}
