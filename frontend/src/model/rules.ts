/** Repeats corpus/rules.py. Both run tests/cases/rules.json. */
import { getLevel, getOrigin, getRelation, getValue } from "./markable.ts";
import {
  AGREEMENT,
  AUDIENCE,
  FUNCTION,
  GENERIC_YOU,
  isReferring,
  NO_EXPLICIT_ANTECEDENT,
  NO_ROLE_PREFIX,
  SPLIT,
} from "./roles.ts";
import type { Attribute, Markable, Roles, SchemeTable, Value } from "./wire.ts";

/** Represents a missing link in `getMissingNames`, whichever attribute stores it. */
export const ANTECEDENT = "antecedent";

export type Labels = Map<string, string | null>;

export const getAttributeName = (attribute: Attribute): string => attribute.name.toLowerCase();

export function findValueByName(
  attribute: Attribute | undefined,
  name: string | null | undefined,
): Value | undefined {
  return attribute?.values?.find((value) => value.name.toLowerCase() === name?.toLowerCase());
}

/** Returns the value in lower case. As in MMAX2, an absent nominal attribute has its first value. */
export function getEffectiveValue(attribute: Attribute, markable: Markable): string {
  return (getValue(markable, getAttributeName(attribute)) || attribute.values?.[0]?.name || "").toLowerCase();
}

export function getDependentIds(attribute: Attribute, markable: Markable): readonly string[] {
  if (attribute.kind === "pointer") {
    return attribute.values?.[getRelation(markable, getAttributeName(attribute)) ? 1 : 0]?.next ?? [];
  }
  return attribute.kind
    ? []
    : (findValueByName(attribute, getEffectiveValue(attribute, markable))?.next ?? []);
}

/** The rules of the annotated level. `form` is always `Text.getForm` of the markable's span. */
export class Rules {
  readonly level: string;
  readonly roles: Roles;
  readonly attributes: readonly Attribute[];
  readonly roots: Attribute[];
  readonly genre: SchemeTable["genre"];
  /** False if every markable of the level counts as a pronoun. */
  readonly distinguishesPronouns: boolean;
  /** Whether the antecedent pointer applies to every mention, whatever its labels. */
  readonly hasRootPointer: boolean;
  /**
   * Whether an antecedent must be an NP. Where any mention can point, or only sets exist, it may be a
   * pronoun.
   */
  readonly requiresNounPhrase: boolean;
  readonly #pronounForms: Set<string>;
  readonly #branchingNames: string[];
  readonly #restrictedForms: Set<string>;
  readonly #defaultMention: string;
  readonly #applicableCache = new Map<string, Map<string, Attribute>>();

  constructor({ level, roles, genre }: Omit<SchemeTable, "pointers">) {
    this.level = level.name;
    this.roles = roles;
    this.attributes = level.attributes ?? [];
    const dependentIds = new Set(
      this.attributes.flatMap((attribute) => attribute.values?.flatMap(({ next }) => next ?? [])),
    );
    this.roots = this.attributes.filter(({ id }) => !dependentIds.has(id));
    this.#branchingNames = this.attributes
      .filter((attribute) => attribute.values?.some(({ next }) => next?.length))
      .map(getAttributeName);
    this.#restrictedForms = new Set(this.attributes.flatMap(({ forms }) => forms ?? []));
    this.#defaultMention = this.getAttribute(roles.mention)?.values?.[0]?.name ?? "";
    this.genre = genre;
    this.#pronounForms = new Set(roles.pronoun_forms);
    this.distinguishesPronouns = roles.mention !== null || this.#pronounForms.size > 0;
    this.hasRootPointer = this.roots.some((root) => getAttributeName(root) === roles.pointer);
    this.requiresNounPhrase = roles.pointer !== null && this.distinguishesPronouns && !this.hasRootPointer;
  }

  /**
   * Returns the role of the value `valueName`, its name after NO_ROLE_PREFIX if it has none, or null for no
   * value.
   */
  getValueRole(attributeRole: string, valueName: string | null | undefined): string | null {
    if (!valueName) return null;
    const [valueRoles, name] = [this.roles.values[attributeRole] ?? {}, valueName.toLowerCase()];
    return Object.hasOwn(valueRoles, name) ? valueRoles[name]! : NO_ROLE_PREFIX + name;
  }

  getLabelRole(attributeRole: string, labels: Labels): string | null {
    return this.getValueRole(attributeRole, labels.get(this.roles.attributes[attributeRole] ?? ""));
  }

  /** Returns the first value of `attribute` that holds `valueRole`. */
  findValue(attribute: Attribute | undefined, attributeRole: string, valueRole: string): Value | undefined {
    return attribute?.values?.find(({ name }) => this.getValueRole(attributeRole, name) === valueRole);
  }

  getAttribute(name: string | null): Attribute | undefined {
    return this.attributes.find((attribute) => getAttributeName(attribute) === name);
  }

  /** Returns the applicable attributes by lower-case name, in depth-first order. */
  getApplicableAttributes(markable: Markable, form: string): ReadonlyMap<string, Attribute> {
    let cacheKey = this.#restrictedForms.has(form) ? form : "";
    for (const name of this.#branchingNames) cacheKey += `\0${getValue(markable, name) ?? ""}`;
    let attributes = this.#applicableCache.get(cacheKey);
    if (!attributes)
      this.#applicableCache.set(cacheKey, (attributes = this.#collectApplicable(markable, form)));
    return attributes;
  }

  #collectApplicable(markable: Markable, form: string): Map<string, Attribute> {
    const attributes = new Map<string, Attribute>();
    const stack = this.roots.toReversed();
    for (let attribute; (attribute = stack.pop());) {
      if (
        attributes.has(getAttributeName(attribute)) ||
        (attribute.forms?.length && !attribute.forms.includes(form))
      )
        continue;
      attributes.set(getAttributeName(attribute), attribute);
      for (const id of getDependentIds(attribute, markable).toReversed()) {
        stack.push(...this.attributes.filter((candidate) => candidate.id === id));
      }
    }
    return attributes;
  }

  /** Returns the lower-case value of each applicable nominal attribute, or null if it is unlabelled. */
  getLabels(markable: Markable, form: string): Labels {
    const labels: Labels = new Map();
    for (const [name, attribute] of this.getApplicableAttributes(markable, form)) {
      if (attribute.kind) continue;
      const value = getEffectiveValue(attribute, markable);
      labels.set(name, value === attribute.unlabelled || value === "" ? null : value);
    }
    return labels;
  }

  isPronoun(markable: Markable, form: string): boolean {
    const { mention, pronoun_values } = this.roles;
    if (getLevel(markable) !== this.level) return false;
    if (!mention) return !this.#pronounForms.size || this.#pronounForms.has(form);
    return pronoun_values.includes((getValue(markable, mention) || this.#defaultMention).toLowerCase());
  }

  needsAntecedent(labels: Labels): boolean {
    const { roles } = this;
    return (
      Boolean(roles.pointer ?? roles.chain) &&
      isReferring(this.getLabelRole(FUNCTION, labels)) &&
      this.getLabelRole(SPLIT, labels) !== NO_EXPLICIT_ANTECEDENT
    );
  }

  /** Returns the attributes that must be labelled, confirmed or linked for the pronoun to be complete. */
  getMissingNames(markable: Markable, form: string): string[] {
    if (markable.certain) return [];
    const labels = this.getLabels(markable, form);
    const names: string[] = [];
    const { holders } = this.roles;
    // Generic "you" has no number.
    const isGenericYou = holders[AUDIENCE]?.some(
      (name) => labels.has(name) && this.getValueRole(AUDIENCE, getValue(markable, name)) === GENERIC_YOU,
    );
    for (const [name, value] of labels) {
      if (isGenericYou && holders[AGREEMENT]?.includes(name)) continue;
      if (name !== this.roles.mention && (value === null || getOrigin(markable, name) === "automatic"))
        names.push(name);
    }
    const hasLink = getRelation(markable, this.roles.pointer) || getRelation(markable, this.roles.chain);
    return this.needsAntecedent(labels) && !hasLink ? [...names, ANTECEDENT] : names;
  }
}
