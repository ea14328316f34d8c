import type { Annotation } from "./annotation.ts";
import { type Antecedent, getAntecedents, getOtherSetMembers } from "./links.ts";
import { getRelation } from "./markable.ts";
import { CATAPHORIC } from "./roles.ts";
import { ANTECEDENT } from "./rules.ts";
import { getEnd, type Span, getStart } from "./span.ts";
import type { Text } from "./text.ts";
import type { Markable } from "./wire.ts";

/**
 * Whether `span` is part of a longer quotation. One that fills its quotation marks is a title or a term, not
 * speech.
 */
function isInQuotedSpeech(text: Text, span: Span): boolean {
  const [start, end] = [getStart(span), getEnd(span)];
  return text.isQuoted(start) && text.isQuoted(end - 1) && (text.isQuoted(start - 1) || text.isQuoted(end));
}

const LINK_ERROR_MESSAGES = {
  unlinked: "Its antecedent is gone. Link another.",
  distant: "A cataphoric link should stay within its sentence.",
};

/**
 * Returns the antecedents' markables, or the other members of the pronoun's set if it implies no antecedent.
 */
function getLinkedMarkables(annotation: Annotation, pronoun: Markable): Markable[] {
  const markables = getAntecedents(annotation, pronoun).map(({ markable }) => markable);
  return markables.length || getRelation(pronoun, annotation.rules.roles.pointer)
    ? markables
    : getOtherSetMembers(annotation, pronoun);
}

/** Repeats corpus/analysis/link_checks.py. Both run tests/cases/links.json. */
export function findLinkError(
  annotation: Annotation,
  pronoun: Markable,
): "unlinked" | "direction" | "distant" | null {
  const { rules, text } = annotation;
  if (!rules.needsAntecedent(annotation.getLabels(pronoun))) return null;
  const linkedMarkables = getLinkedMarkables(annotation, pronoun);
  if (!linkedMarkables.length) return "unlinked";
  const start = getStart(pronoun.span);
  const isCataphoric = annotation.getFunctionRole(pronoun) === CATAPHORIC;
  if (linkedMarkables.every(({ span }) => getStart(span) > start !== isCataphoric)) return "direction";
  const endsInLaterSentence = ({ span }: Antecedent) =>
    text.getSentenceIndex(getEnd(span) - 1) > text.getSentenceIndex(start);
  return isCataphoric && getAntecedents(annotation, pronoun).some(endsInLaterSentence) ? "distant" : null;
}

/** Returns a message for each possible error in a pronoun's link. Warnings never block an edit. */
export function getWarnings(annotation: Annotation, pronoun: Markable): string[] {
  const { rules, text } = annotation;
  const { pointer, chain } = rules.roles;
  if (!(getRelation(pronoun, pointer) || getRelation(pronoun, chain)) || !annotation.isPronoun(pronoun))
    return [];
  if (!rules.needsAntecedent(annotation.getLabels(pronoun))) return [];
  const messages: string[] = [];
  if (
    rules.requiresNounPhrase &&
    getLinkedMarkables(annotation, pronoun).some((markable) => annotation.isPronoun(markable))
  ) {
    messages.push("The antecedent is a pronoun. Link a noun phrase.");
  }
  const linkError = findLinkError(annotation, pronoun);
  if (linkError === "direction") {
    messages.push(
      annotation.getFunctionRole(pronoun) === CATAPHORIC
        ? "Cataphoric, but the antecedent comes first."
        : "Anaphoric, but the antecedent comes later.",
    );
  } else if (linkError) {
    messages.push(LINK_ERROR_MESSAGES[linkError]);
  }
  // Guillou 2016, A.6.5. The guidelines for the other genres allow such links.
  if (
    rules.genre === "spoken" &&
    !text.isQuoted(getStart(pronoun.span)) &&
    getAntecedents(annotation, pronoun).some(({ span }) => isInQuotedSpeech(text, span))
  ) {
    messages.push("The antecedent is inside a quotation, and the pronoun is not. Link a mention outside it.");
  }
  return messages;
}

/** Returns the display labels of what `pronoun` is missing. */
export function getMissingLabels(annotation: Annotation, pronoun: Markable): string[] {
  const attributes = annotation.getApplicableAttributes(pronoun);
  return annotation
    .getMissingNames(pronoun)
    .map((name) => (name === ANTECEDENT ? name : (attributes.get(name)?.label ?? name).toLowerCase()));
}
