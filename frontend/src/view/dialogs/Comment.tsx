import { commitTextEdit } from "../../control/textEdit.ts";
import { createHandler, type EditorProps, Key, Modal } from "../components.tsx";
import { MAX_TEXT_LENGTH } from "../TextField.tsx";

export function CommentDialog({ editor }: EditorProps) {
  const { annotation, textEdit } = editor;
  if (!textEdit) return null;
  // The text is saved however the dialog is closed. Undo reverts it.
  const commit = () => commitTextEdit(editor);
  const save = createHandler(editor, () => {
    commit();
    editor.dialog = null;
  });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    save(event);
  };
  return (
    <Modal
      editor={editor}
      onBeforeClose={commit}
      title={`Comment on “${annotation.text.abbreviateSpan(textEdit.steps[0]!.before!.span, 36)}”`}
    >
      <textarea
        autofocus
        rows={4}
        dir="auto"
        aria-label="Comment"
        maxLength={MAX_TEXT_LENGTH}
        value={textEdit.text}
        onInput={({ currentTarget }) => (textEdit.text = currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <p>
        <button class="primary" onClick={save}>
          Save <Key name="Enter" />
        </button>
      </p>
    </Modal>
  );
}
