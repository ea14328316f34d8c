import type { EditorFixture } from "./headlessEditor.ts";

const rename = <Name extends string | null | undefined>(name: Name) =>
  (name ? `x${[...name.toLowerCase()].join("_")}` : name) as Name;

function mapEntries<Value>(
  record: Record<string, Value> | undefined,
  mapKey: (key: string) => string,
  mapValue: (value: Value) => Value,
): Record<string, Value> {
  return Object.fromEntries(
    Object.entries(record ?? {}).map(([key, value]) => [mapKey(key), mapValue(value)]),
  );
}

/**
 * Returns `fixture` with every attribute and value under a new name and its old role. Its markables may have
 * only nominal values.
 */
export function renameRoleHolders(fixture: EditorFixture): EditorFixture {
  const { level, roles, pointers } = fixture.scheme;
  const attributes = level.attributes!.map((attribute) => ({
    ...attribute,
    name: rename(attribute.name),
    unlabelled: rename(attribute.unlabelled),
    values: attribute.values!.map((value) => ({ ...value, name: rename(value.name) })),
  }));
  const renamedRoles = {
    ...roles,
    ...Object.fromEntries(
      (["mention", "np_value", "function", "split", "chain", "pointer"] as const).map((field) => [
        field,
        rename(roles[field]),
      ]),
    ),
    pronoun_values: roles.pronoun_values.map(rename),
    attributes: mapEntries(roles.attributes, String, rename),
    holders: mapEntries(roles.holders, String, (names) => names.map(rename)),
    values: mapEntries(roles.values, String, (valueRoles) => mapEntries(valueRoles, rename, String)),
  };
  return {
    ...fixture,
    scheme: {
      ...fixture.scheme,
      level: { ...level, attributes },
      roles: renamedRoles,
      pointers: mapEntries(pointers, String, (names) => names.map(rename)),
    },
    markables: fixture.markables.map((markable) => ({
      ...markable,
      values: mapEntries(markable.values, rename, rename),
    })),
  };
}
