import { getRangeActions, linkTo } from "../control/actions.ts";
import { isLinked } from "../changes/linking.ts";
import { mayLink } from "../control/mouse.ts";
import {
  createHandler,
  type EditorProps,
  Key,
  getMentionLabel,
  createPreviewHandlers,
} from "./components.tsx";

/** The menu beside the text: actions for the selected range, or the overlapping markables on a token. */
export function Popup({ editor }: EditorProps) {
  const { annotation, pickerPosition, selected } = editor;
  if (pickerPosition === null) {
    const rangeActions = getRangeActions(editor);
    return rangeActions.length ? (
      <div class="popup" role="group" aria-label="Mark these words">
        {rangeActions.map(({ label, run }, index) => (
          <button class="option" onClick={createHandler(editor, run)}>
            {index < 9 && <Key name={String(index + 1)} />}
            {label}
          </button>
        ))}
      </div>
    ) : null;
  }
  return (
    <div class="popup" role="group" aria-label="Markables on this word">
      {annotation.findCovering(pickerPosition).map((markable) => {
        const result = { markable, span: markable.span };
        return (
          <div class="pick" {...createPreviewHandlers(editor, markable.span)}>
            <button
              class="option"
              title="Select"
              onClick={createHandler(editor, () => editor.select(markable, { scroll: false }))}
            >
              <span class="words" dir="auto">
                {annotation.text.abbreviateSpan(markable.span, 36)}
              </span>
              <span class="aside">{getMentionLabel(annotation, markable)}</span>
            </button>
            {mayLink(editor, markable) && (
              <button class="small" onClick={createHandler(editor, () => linkTo(editor, result))}>
                Link
              </button>
            )}
            {mayLink(editor, markable) && isLinked(editor, selected!) && (
              <button
                class="small"
                onClick={createHandler(editor, () => linkTo(editor, result, { part: true }))}
              >
                Add
              </button>
            )}
          </div>
        );
      })}
    </div>
  );
}
