import { useState } from "preact/hooks";
import { getNextAlternative } from "../changes/markables.ts";
import {
  acceptSuggestions,
  cycleSpan,
  deleteSelected,
  hasSuggestions,
  getActiveMarkable,
  getSuggestedFunction,
  toggleUnsure,
} from "../control/actions.ts";
import type { Editor } from "../control/editor.ts";
import { openComment } from "../control/textEdit.ts";
import { getWarnings } from "../model/checks.ts";
import { getAntecedents } from "../model/links.ts";
import { getOrigin } from "../model/markable.ts";
import { getEffectiveValue, getAttributeName, findValueByName } from "../model/rules.ts";
import { getStart } from "../model/span.ts";
import type { Markable, Value } from "../model/wire.ts";
import { Review } from "./Review.tsx";
import { Links } from "./Links.tsx";
import { createHandler, type EditorProps, Example, Key, getMentionLabel } from "./components.tsx";
import { AttributeField } from "./AttributeField.tsx";

interface AttributeFormProps extends EditorProps {
  markable: Markable;
  showGuideline: (value: Value | undefined) => void;
}

function AttributeForm({ editor, markable, showGuideline }: AttributeFormProps) {
  const { annotation } = editor;
  const { roles } = annotation.rules;
  const isPronoun = annotation.isPronoun(markable);
  const missingNames = isPronoun ? annotation.getMissingNames(markable) : [];
  const applicable = annotation.getApplicableAttributes(markable);
  const renderField = (name: string | null) => {
    const attribute = applicable.get(name ?? "");
    const isPinned = name === (isPronoun ? roles.function : roles.mention);
    return (
      attribute && (
        <AttributeField
          key={attribute.id}
          {...{ editor, markable, attribute, showGuideline, isPinned }}
          isMissing={missingNames.includes(name!)}
        />
      )
    );
  };
  const fixedNames = new Set([roles.function, roles.mention, roles.split, roles.chain, roles.pointer]);
  const knownNames = new Set(annotation.rules.attributes.map(getAttributeName));
  // Imported values of attributes that do not apply.
  const extraValues = Object.entries(markable.values ?? {}).filter(
    ([name, value]) =>
      !applicable.has(name) &&
      !/^(none|empty|)$/i.test(value) &&
      (!knownNames.has(name) || getOrigin(markable, name) === "manual"),
  );
  return (
    <>
      {!isPronoun && renderField(roles.mention)}
      {renderField(roles.function)}
      <Links editor={editor} markable={markable} />
      {[...applicable.keys()].filter((name) => !fixedNames.has(name)).map(renderField)}
      {isPronoun && renderField(roles.mention)}
      {extraValues.length > 0 && (
        <p class="foreign">
          Also imported: {extraValues.map(([name, value]) => `${name} = ${value}`).join("; ")}
        </p>
      )}
    </>
  );
}

/** A summary of the pronoun that was completed last. */
function LastCompleted({ editor }: EditorProps) {
  const { annotation } = editor;
  const pronoun = annotation.get(editor.lastCompletedKey);
  if (!pronoun) return null;
  const antecedentTexts = getAntecedents(annotation, pronoun).map(({ span }) =>
    annotation.text.getSpanText(span),
  );
  const labels = [...annotation.getLabels(pronoun)]
    .filter(([name]) => name !== annotation.rules.roles.mention)
    .map(([, value]) => value);
  return (
    <p class="just-done">
      <span class="words" dir="auto">
        ✓ <b>{annotation.text.getSpanText(pronoun.span)}</b>{" "}
        {antecedentTexts.length ? `→ ${antecedentTexts.join(" + ")}` : labels.join(", ")}
      </span>
      {antecedentTexts.length > 0 && getNextAlternative(getActiveMarkable(editor) ?? pronoun, 1) && (
        <button class="value" onClick={createHandler(editor, () => cycleSpan(editor, 1))}>
          <Key name="W" />
          other span
        </button>
      )}
    </p>
  );
}

async function copyLink(editor: Editor, markable: Markable): Promise<void> {
  // Other annotators cannot open this annotation, so the link opens the same markable or token in theirs.
  const query = new URLSearchParams({ markable: markable.id, token: String(getStart(markable.span)) });
  const link = `${location.origin}${editor.config.whose ? editor.config.url : editor.config.documentUrl}?${query}`;
  try {
    await navigator.clipboard.writeText(link);
    editor.notice = "The link is copied.";
  } catch {
    editor.notice = `The link is ${link}`;
  }
  editor.onChange();
}

/**
 * Returns the value whose guideline is shown by default: the suggested function, or else a selected value.
 */
function getDefaultGuidelineValue(editor: Editor, markable: Markable): Value | undefined {
  const currentValues = [...editor.annotation.getApplicableAttributes(markable).values()].map((attribute) =>
    findValueByName(attribute, getEffectiveValue(attribute, markable)),
  );
  return getSuggestedFunction(editor) ?? currentValues.slice(1).find((value) => value?.help);
}

export function Panel({ editor }: EditorProps) {
  const { annotation, selected, readOnly } = editor;
  const [hoveredValue, showGuideline] = useState<Value | undefined>(undefined);
  if (!selected) {
    return (
      <aside class="panel" aria-label="Selected markable">
        <Review editor={editor} />
        <p class="empty">
          {editor.adjudication?.currentDispute
            ? "Gold has no markable here."
            : annotation.pronouns.length
              ? "Press → or click a pronoun."
              : "No pronoun is marked yet."}{" "}
          {!readOnly && "Drag over words to mark them."}
        </p>
      </aside>
    );
  }
  const isPronoun = annotation.isPronoun(selected);
  const isUnfinished = annotation.unfinished.has(selected);
  const guidelineValue = hoveredValue ?? getDefaultGuidelineValue(editor, selected);
  return (
    <aside class="panel" aria-label="Selected markable">
      <Review editor={editor} />
      <header>
        <h2 class="words" dir="auto" aria-live="polite">
          {annotation.text.getSpanText(selected.span)}
        </h2>
        <span class={`badge ${isUnfinished ? "note" : isPronoun ? "done" : ""}`}>
          {isUnfinished
            ? "to do"
            : !isPronoun
              ? getMentionLabel(annotation, selected)
              : selected.certain
                ? "set automatically"
                : "complete"}
        </span>
        {hasSuggestions(editor) && (
          <button class="primary small" onClick={createHandler(editor, () => acceptSuggestions(editor))}>
            Accept <Key name="Enter" />
          </button>
        )}
      </header>
      <div class="form" tabIndex={-1}>
        {getWarnings(annotation, selected).map((warning) => (
          <p class="notice warning" role="alert">
            {warning}
          </p>
        ))}
        {annotation.isMention(selected) && (
          <AttributeForm editor={editor} markable={selected} showGuideline={showGuideline} />
        )}
        {!isPronoun && !readOnly && getNextAlternative(selected, 1) && (
          <button class="value" onClick={createHandler(editor, () => cycleSpan(editor, 1))}>
            <Key name="W" />
            other span
          </button>
        )}
        {selected.comment && (
          <p class="comment" dir="auto">
            {selected.comment}
          </p>
        )}
      </div>
      <footer>
        {guidelineValue?.help ? (
          <p class="guideline">
            <b>{guidelineValue.name}:</b> {guidelineValue.help}{" "}
            {guidelineValue.example && <Example text={guidelineValue.example} />}
          </p>
        ) : null}
        <LastCompleted editor={editor} />
        <div class="tools">
          <button
            class="value"
            aria-pressed={Boolean(selected.unsure)}
            disabled={readOnly}
            onClick={createHandler(editor, () => toggleUnsure(editor))}
          >
            <Key name="Q" />
            not sure
          </button>
          <button
            class="value"
            disabled={readOnly}
            onClick={createHandler(editor, () => openComment(editor))}
          >
            <Key name="⇧C" />
            comment
          </button>
          <button
            class="value"
            disabled={readOnly}
            onClick={createHandler(editor, () => deleteSelected(editor))}
          >
            <Key name="X" />
            {isPronoun ? "not a pronoun" : "delete"}
          </button>
          <button class="value" onClick={() => void copyLink(editor, selected)}>
            copy link
          </button>
        </div>
      </footer>
    </aside>
  );
}
