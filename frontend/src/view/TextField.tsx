import { useLayoutEffect } from "preact/hooks";
import { beginTextEdit, commitTextEdit, getStoredText } from "../control/textEdit.ts";
import { getAttributeName } from "../model/rules.ts";
import type { Attribute, Markable } from "../model/wire.ts";
import type { EditorProps } from "./components.tsx";

export const MAX_TEXT_LENGTH = 5000;

/**
 * A free-text attribute. It follows the stored value until the first input, and is saved when it loses the
 * focus.
 */
export function TextField({
  editor,
  markable,
  attribute,
}: EditorProps & { markable: Markable; attribute: Attribute }) {
  const name = getAttributeName(attribute);
  const getFieldEdit = () =>
    editor.textEdit?.attributeName === name && editor.textEdit.steps[0]!.id === markable.id
      ? editor.textEdit
      : null;
  const commit = () => {
    if (!getFieldEdit()) return;
    commitTextEdit(editor);
    // Not synchronously, because the field may be leaving the page in the middle of a render.
    queueMicrotask(() => editor.onChange());
  };
  // Another tab may delete the markable while it is being typed in.
  useLayoutEffect(() => commit, [markable.id, name]);
  return (
    <label class="question text">
      <span class="name">{attribute.label}</span>
      <input
        value={getFieldEdit()?.text ?? getStoredText(markable, name)}
        dir="auto"
        maxLength={MAX_TEXT_LENGTH}
        readOnly={editor.readOnly}
        onInput={({ currentTarget }) =>
          ((getFieldEdit() ?? beginTextEdit(editor, markable, name)).text = currentTarget.value)
        }
        onBlur={commit}
      />
    </label>
  );
}
