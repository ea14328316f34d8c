import { compareSpans } from "./span.ts";
import type { Markable } from "./wire.ts";

export type Origin = NonNullable<Markable["origins"]>[string];

/** An id is unique within its level only. */
export interface Address {
  readonly level: string;
  readonly id: string;
}

export const NO_RELATION = "empty";

export const getLevel = (markable: Markable): string => markable.level ?? "coref";

export function getValue(markable: Markable, name: string | null): string | undefined {
  return name && markable.values && Object.hasOwn(markable.values, name) ? markable.values[name] : undefined;
}

export function getOrigin(markable: Markable, name: string): Origin {
  return markable.origins && Object.hasOwn(markable.origins, name) ? markable.origins[name]! : "manual";
}

/** Returns the value of a set or pointer attribute, or "" if it is absent or NO_RELATION. */
export function getRelation(markable: Markable, name: string | null): string {
  const value = getValue(markable, name) ?? "";
  return value.toLowerCase() === NO_RELATION ? "" : value;
}

export function getTargets(markable: Markable, name: string | null): Address[] {
  const value = getRelation(markable, name);
  if (!value) return [];
  return value.split(";").flatMap((targetText) => {
    const target = targetText.trim();
    const colonIndex = target.lastIndexOf(":");
    const id = target.slice(colonIndex + 1);
    return id ? [{ level: colonIndex > 0 ? target.slice(0, colonIndex) : getLevel(markable), id }] : [];
  });
}

export function formatPointer(addresses: readonly Address[], source: Markable): string {
  return (
    addresses.map(({ level, id }) => (level === getLevel(source) ? id : `${level}:${id}`)).join(";") ||
    NO_RELATION
  );
}

export const getAddress = (markable: Markable): Address => ({ level: getLevel(markable), id: markable.id });

export function compareTextOrder(first: Markable, second: Markable): number {
  return compareSpans(first.span, second.span) || (first.id < second.id ? -1 : Number(first.id > second.id));
}

/** Returns a copy with the attribute `name` set to `value`, or removed if `value` is undefined. */
export function withValue(
  markable: Markable,
  name: string,
  value?: string,
  origin: Origin = "manual",
): Markable {
  const values: Record<string, string> = { ...markable.values, [name]: value ?? "" };
  const origins: Record<string, Origin> = { ...markable.origins, [name]: origin };
  if (value === undefined) delete values[name];
  if (value === undefined || origin === "manual") delete origins[name];
  return { ...markable, values, origins };
}

const getSortedEntries = (record = {}) =>
  Object.entries(record).toSorted(([first], [second]) => (first < second ? -1 : 1));

function serializeCanonically(state: Markable): string {
  const { id, span, values, origins, comment, unsure, certain, head, alternatives } = state;
  const flags = [comment ?? "", Boolean(unsure), Boolean(certain)];
  return JSON.stringify([
    id,
    getLevel(state),
    span,
    getSortedEntries(values),
    getSortedEntries(origins),
    flags,
    head,
    alternatives ?? [],
  ]);
}

export function isSameState(first: Markable | null, second: Markable | null): boolean {
  return (
    first === second ||
    (first !== null && second !== null && serializeCanonically(first) === serializeCanonically(second))
  );
}
