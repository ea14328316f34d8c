/** Describes markable states as text, for the history and for resolving conflicts. */
import type { Annotation } from "../../model/annotation.ts";
import { getOrigin, getRelation, getTargets } from "../../model/markable.ts";
import { SIMPLE_ANTECEDENT, SPLIT } from "../../model/roles.ts";
import type { Markable, Step } from "../../model/wire.ts";
import { DECISIONS_LEVEL } from "../../control/adjudication.ts";

/**
 * Returns the visible properties of `state` by label. A set is described by another member, preferably from
 * `peers`.
 */
export function describeState(
  annotation: Annotation,
  state: Markable | null,
  peers: Markable[] = [],
): Map<string, string> {
  if (!state) return new Map();
  const { rules, text } = annotation;
  const descriptions = new Map([["Words", text.getSpanText(state.span)]]);
  const quoteMarkable = (markable?: Markable) =>
    markable ? `“${text.getSpanText(markable.span)}”` : "a deleted markable";
  for (const [name, value] of Object.entries(state.values ?? {})) {
    const attribute = rules.getAttribute(name);
    const label = attribute?.label ?? name;
    if (annotation.getPointerNames(state).includes(name)) {
      if (getRelation(state, name))
        descriptions.set(
          label,
          getTargets(state, name)
            .map((target) => quoteMarkable(annotation.getByAddress(target)))
            .join(" + "),
        );
    } else if (attribute?.kind === "set") {
      if (!getRelation(state, name)) continue;
      const members = name === rules.roles.chain ? annotation.getSetMembers(value) : annotation.mentions;
      const otherMember = [...peers, ...members].find(
        (candidate) => candidate.id !== state.id && getRelation(candidate, name) === value,
      );
      descriptions.set(
        label,
        otherMember ? `with ${quoteMarkable(otherMember)}` : "with mentions that have since left it",
      );
    } else if (
      value.toLowerCase() !== attribute?.unlabelled &&
      !(name === rules.roles.split && rules.getValueRole(SPLIT, value) === SIMPLE_ANTECEDENT)
    ) {
      descriptions.set(
        label,
        getOrigin(state, name) === "automatic" && name !== rules.roles.mention
          ? `${value} (suggested)`
          : value,
      );
    }
  }
  if (state.unsure) descriptions.set("Not sure", "yes");
  if (state.comment) descriptions.set("Comment", state.comment);
  return descriptions;
}

/** Describes one of the `steps` of an edit. */
export function describeStep(annotation: Annotation, { level, before, after }: Step, steps: Step[]): string {
  if (level === DECISIONS_LEVEL) return after ? "decided" : "undecided";
  if (!before || !after) return after ? "marked" : "deleted";
  const [oldDescriptions, newDescriptions] = [
    describeState(annotation, before),
    describeState(
      annotation,
      after,
      steps.flatMap((step) => step.after ?? []),
    ),
  ];
  const { chain } = annotation.rules.roles;
  // Two sets may have the same description, and one set may have two.
  const isChanged = (name: string, value: string) =>
    name === (annotation.rules.getAttribute(chain)?.label ?? chain)
      ? getRelation(before, chain) !== getRelation(after, chain)
      : oldDescriptions.get(name) !== value;
  const changed = [...newDescriptions]
    .filter(([name, value]) => isChanged(name, value))
    .map(([name, value]) => `${name.toLowerCase()}: ${value}`);
  const removed = [...oldDescriptions.keys()]
    .filter((name) => !newDescriptions.has(name))
    .map((name) => `${name.toLowerCase()} removed`);
  return [...changed, ...removed].join(", ") || "confirmed";
}
