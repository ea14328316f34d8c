import { expect, test } from "vitest";
import { toggleRelated } from "../src/changes/relations.ts";
import { createEditor } from "./headlessEditor.ts";
import { buildFixture } from "./fixtures.ts";
import type { Attribute } from "../src/model/wire.ts";

function createRelationFixture(attribute: Attribute) {
  const editor = createEditor(buildFixture("[house] [roof] [door] [key] ."));
  const getMarkable = (id: string) => editor.annotation.get(id)!;
  const toggle = (sourceId: string, targetId: string) =>
    editor.applyChange((draft) =>
      toggleRelated(draft, getMarkable(sourceId), attribute, getMarkable(targetId)),
    );
  return {
    toggle,
    getValues: () => editor.annotation.mentions.map(({ values }) => values?.[attribute.name] ?? "empty"),
  };
}

test("a pointer gains and loses targets, within its limit", () => {
  const { toggle, getValues } = createRelationFixture({
    id: "b",
    name: "bridge",
    kind: "pointer",
    max_targets: 2,
  });
  expect([toggle("roof", "house"), toggle("roof", "door"), toggle("roof", "key")]).toEqual([
    true,
    true,
    false,
  ]);
  expect(getValues()[1]).toBe("house;door");
  toggle("roof", "house");
  expect(getValues()[1]).toBe("door");
});

test("no set is left with one member", () => {
  const { toggle, getValues } = createRelationFixture({ id: "g", name: "group", kind: "set" });
  toggle("house", "roof");
  toggle("door", "key");
  toggle("house", "door");
  const [setName] = getValues();
  expect(getValues()).toEqual([setName, setName, setName, "empty"]);
  expect(setName).toMatch(/^set_\d+$/);
  toggle("house", "door");
  toggle("house", "roof");
  expect(getValues()).toEqual(["empty", "empty", "empty", "empty"]);
});
