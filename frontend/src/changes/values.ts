/** Sets attribute values, and accepts suggested ones. */
import type { Annotation } from "../model/annotation.ts";
import { NO_RELATION, type Origin, getOrigin, getRelation, getValue, withValue } from "../model/markable.ts";
import { getEffectiveValue, getAttributeName, getDependentIds, findValueByName } from "../model/rules.ts";
import type { Attribute, Markable } from "../model/wire.ts";
import type { Draft } from "./draft.ts";

/**
 * Returns `after` without the values that no longer apply, and with newly applicable attributes unlabelled.
 */
export function reconcileValues(annotation: Annotation, before: Markable | null, after: Markable): Markable {
  const previousAttributes = before
    ? annotation.getApplicableAttributes(before)
    : new Map<string, Attribute>();
  let state = after;
  for (const [name, attribute] of annotation.getApplicableAttributes(after)) {
    if (attribute.kind || previousAttributes.get(name) === attribute) continue;
    const storedValue = getValue(state, name);
    const isFromOtherBranch = previousAttributes.has(name) || getOrigin(state, name) === "automatic";
    if (storedValue !== undefined && (findValueByName(attribute, storedValue) || !isFromOtherBranch))
      continue;
    // An absent value reads as the first one, which may be a label that nobody chose.
    const unlabelledValue = findValueByName(attribute, attribute.unlabelled);
    const value =
      unlabelledValue && unlabelledValue !== attribute.values?.[0] ? unlabelledValue.name : undefined;
    if (value !== storedValue) return reconcileValues(annotation, before, withValue(state, name, value));
  }
  const currentAttributes = annotation.getApplicableAttributes(state);
  for (const [name, attribute] of previousAttributes) {
    const origin = getOrigin(state, name);
    if (currentAttributes.has(name) || origin === "automatic") continue;
    // An accepted suggestion becomes automatic again, in case its branch is selected later.
    const suggestedValue = origin === "accepted" && !attribute.kind ? getValue(state, name) : undefined;
    state = withValue(state, name, suggestedValue, "automatic");
  }
  return state;
}

export function withoutRelation(markable: Markable, name: string | null): Markable {
  return name && getRelation(markable, name) ? withValue(markable, name, NO_RELATION) : markable;
}

function withConfirmedValue(markable: Markable, name: string): Markable {
  return getOrigin(markable, name) === "automatic"
    ? withValue(markable, name, getValue(markable, name), "accepted")
    : markable;
}

/** Confirms the suggestions that make `attribute` applicable: an audience implies "speaker reference". */
function confirmAncestors(annotation: Annotation, markable: Markable, attribute: Attribute): Markable {
  let [state, id] = [markable, attribute.id];
  for (const ancestor of [...annotation.getApplicableAttributes(markable).values()].toReversed()) {
    if (getDependentIds(ancestor, markable).includes(id))
      [state, id] = [withConfirmedValue(state, getAttributeName(ancestor)), ancestor.id];
  }
  return state;
}

/** Returns `markable` with the attribute `name` set to `valueName`, or unchanged if that does not apply. */
export function withLabel(
  annotation: Annotation,
  markable: Markable,
  name: string | null,
  valueName: string,
  origin?: Origin,
): Markable {
  const attribute = annotation.getApplicableAttributes(markable).get(name ?? "");
  const value = findValueByName(attribute, valueName);
  if (!name || !attribute || !value) return markable;
  const isKept =
    getValue(markable, name) !== undefined &&
    getEffectiveValue(attribute, markable) === valueName.toLowerCase();
  const state = isKept ? withConfirmedValue(markable, name) : withValue(markable, name, value.name, origin);
  return reconcileValues(annotation, markable, confirmAncestors(annotation, state, attribute));
}

/** As `withLabel`, with roles instead of names. A label that already has `valueRole` is kept. */
export function withValueRole(
  annotation: Annotation,
  markable: Markable,
  attributeRole: string,
  valueRole: string,
  origin?: Origin,
): Markable {
  const { rules } = annotation;
  const name = rules.roles.attributes[attributeRole] ?? "";
  const label = annotation.getLabels(markable).get(name);
  const valueName =
    rules.getValueRole(attributeRole, label) === valueRole
      ? label
      : rules.findValue(annotation.getApplicableAttributes(markable).get(name), attributeRole, valueRole)
          ?.name;
  return valueName ? withLabel(annotation, markable, name, valueName, origin) : markable;
}

/** Returns the names of the applicable attributes that have an unconfirmed automatic value. */
export function getSuggestedNames(annotation: Annotation, markable: Markable): string[] {
  const isSuggested = (name: string) =>
    name !== annotation.rules.roles.mention && getOrigin(markable, name) === "automatic";
  return [...annotation.getLabels(markable)]
    .filter(([name, value]) => value !== null && isSuggested(name))
    .map(([name]) => name);
}

export function acceptSuggestedValues(draft: Draft, markable: Markable): void {
  const { annotation } = draft;
  const state = draft.getCurrentState(markable);
  const names = getSuggestedNames(annotation, state);
  if (names.length)
    draft.put([...names, annotation.rules.roles.mention ?? ""].reduce(withConfirmedValue, state));
}
