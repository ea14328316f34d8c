/** Edits a comment or a free-text value. Conflicts are detected against the text at the first input. */
import { getAddress, getValue, withValue } from "../model/markable.ts";
import type { Markable } from "../model/wire.ts";
import type { VersionedSteps } from "../saving/rebase.ts";
import type { Editor } from "./editor.ts";

/**
 * Its one step holds the markable as it was when typing began, and is rebased when a lead corrects the
 * document.
 */
export interface TextEdit extends VersionedSteps {
  /** Null for the comment. */
  attributeName: string | null;
  text: string;
}

/** Text pasted from a PDF may contain control characters, which no export format can store. */
const toPrintable = (text: string): string =>
  text
    .replace(/[^\P{Cc}\n\t]|[\uFFFE\uFFFF]/gu, " ")
    .toWellFormed()
    .trim();

export function getStoredText(markable: Markable, attributeName: string | null): string {
  return (attributeName === null ? markable.comment : getValue(markable, attributeName)) ?? "";
}

function withText(markable: Markable, attributeName: string | null, text: string): Markable {
  return attributeName === null ? { ...markable, comment: text } : withValue(markable, attributeName, text);
}

export function beginTextEdit(editor: Editor, markable: Markable, attributeName: string | null): TextEdit {
  commitTextEdit(editor);
  const steps = [{ ...getAddress(markable), before: markable, after: markable }];
  return (editor.textEdit = {
    steps,
    digest: editor.sync.content.digest,
    attributeName,
    text: getStoredText(markable, attributeName),
  });
}

export function hasUnsavedText({ textEdit }: Editor): boolean {
  return (
    textEdit !== null && textEdit.text !== getStoredText(textEdit.steps[0]!.before!, textEdit.attributeName)
  );
}

/**
 * Saves the typed text. If the stored text has changed meanwhile or is read-only, the edit becomes a
 * conflict.
 */
export function commitTextEdit(editor: Editor): void {
  const { textEdit } = editor;
  const isModified = hasUnsavedText(editor);
  editor.textEdit = null;
  if (!textEdit || !isModified) return;
  const { attributeName } = textEdit;
  const base = textEdit.steps[0]!.before!;
  const [baseText, text] = [getStoredText(base, attributeName), toPrintable(textEdit.text)];
  const current = editor.annotation.getByAddress(base);
  const currentText = current && getStoredText(current, attributeName);
  if (text === baseText || text === currentText) return;
  const after = withText(current ?? base, attributeName, text);
  if (currentText === baseText && !editor.readOnly) {
    editor.applyChange((draft) => draft.put(after));
    return;
  }
  // Other attributes keep their current values, so that the two versions differ in this text alone.
  const before = !current
    ? base
    : currentText === baseText
      ? current
      : withText(current, attributeName, baseText);
  editor.submit([{ ...getAddress(base), before, after }]);
}

export function openComment(editor: Editor): void {
  if (!editor.selected || editor.readOnly) return;
  beginTextEdit(editor, editor.selected, null);
  editor.dialog = "comment";
}
