import { useState } from "preact/hooks";
import { setValue, getSuggestedFunction } from "../control/actions.ts";
import { getOrigin, getValue } from "../model/markable.ts";
import { getEffectiveValue, getAttributeName, findValueByName } from "../model/rules.ts";
import type { Attribute, Markable, Value } from "../model/wire.ts";
import { createHandler, type EditorProps, Key } from "./components.tsx";
import { RelationField } from "./RelationField.tsx";
import { TextField } from "./TextField.tsx";

interface AttributeFieldProps extends EditorProps {
  markable: Markable;
  attribute: Attribute;
  /** Whether the pronoun is incomplete without a value. */
  isMissing: boolean;
  /** Whether the field stays expanded once it has a value. */
  isPinned: boolean;
  showGuideline: (value: Value | undefined) => void;
}

/** One attribute of the selected markable. */
export function AttributeField(props: AttributeFieldProps) {
  const { editor, markable, attribute } = props;
  if (!attribute.kind) return <NominalField {...props} />;
  if (attribute.kind === "freetext")
    return <TextField editor={editor} markable={markable} attribute={attribute} />;
  return <RelationField editor={editor} markable={markable} attribute={attribute} />;
}

function NominalField({
  editor,
  markable,
  attribute,
  isMissing,
  isPinned,
  showGuideline,
}: AttributeFieldProps) {
  const [isExpanded, setExpanded] = useState(false);
  const name = getAttributeName(attribute);
  const effectiveValue = getEffectiveValue(attribute, markable);
  const isAutomatic =
    getOrigin(markable, name) === "automatic" &&
    !markable.certain &&
    name !== editor.annotation.rules.roles.mention;
  const suggested =
    name === editor.annotation.rules.roles.function ? getSuggestedFunction(editor) : undefined;
  const valueLabel =
    effectiveValue === attribute.unlabelled
      ? ""
      : (findValueByName(attribute, effectiveValue)?.name ?? getValue(markable, name));
  const isOutsideScheme = valueLabel && !findValueByName(attribute, effectiveValue);
  const isOpen = isMissing || isPinned || isExpanded;
  const values = (attribute.values ?? []).filter(({ key }) => key);
  return (
    <section class={`question${isMissing ? " needed" : ""}`} aria-label={attribute.label}>
      {isMissing || isPinned ? (
        <h3 class="name">
          {attribute.label}
          {isMissing && (
            <span class="asks">{(isAutomatic && valueLabel) || suggested ? "suggested" : "needed"}</span>
          )}
        </h3>
      ) : (
        <button class="folded" aria-expanded={isExpanded} onClick={() => setExpanded(!isExpanded)}>
          <span class="name">{attribute.label}</span>
          <span>{valueLabel || "none"}</span>
        </button>
      )}
      {isOutsideScheme && <p class="foreign">“{valueLabel}” was imported, and is not in the scheme.</p>}
      {isOpen && (
        <div class="values">
          {values.map((value) => {
            const isSelected = value.name.toLowerCase() === effectiveValue;
            const isSuggested = (isSelected && isAutomatic) || value === suggested;
            return (
              <button
                class={`value${isSuggested ? " suggested" : ""}`}
                aria-pressed={isSelected && !isAutomatic}
                aria-description={isSuggested ? "suggested" : undefined}
                onClick={createHandler(editor, () => setValue(editor, { attribute, value }))}
                onMouseMove={() => showGuideline(value)}
                onFocus={() => showGuideline(value)}
                onMouseLeave={() => showGuideline(undefined)}
              >
                <Key name={value.key!.toUpperCase()} />
                {value.name}
              </button>
            );
          })}
        </div>
      )}
    </section>
  );
}
