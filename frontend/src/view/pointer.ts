/** Translates mouse events in the text into clicks, range selections and edge drags. */
import type { Editor } from "../control/editor.ts";
import {
  clickMarkable,
  clickToken,
  getDraggedSpan,
  dropEdge,
  type SpanEdge,
  selectRange,
} from "../control/mouse.ts";

/** A press that moves less than this is a click. */
const DRAG_THRESHOLD_PIXELS = 4;

const getDataset = (event: Event, name: string) =>
  (event.target as Element).closest?.<HTMLElement>(`[data-${name}]`)?.dataset;

function getTokenPosition(event: Event): number | undefined {
  const token = getDataset(event, "token")?.token;
  return token === undefined ? undefined : Number(token);
}

function getSpanEdge(editor: Editor, event: Event): SpanEdge | undefined {
  const data = getDataset(event, "markable");
  const markable = editor.annotation.get(data?.markable ?? null);
  return markable && { markable, part: Number(data!.part), side: data!.side as SpanEdge["side"] };
}

export function handleMouseDown(editor: Editor, downEvent: MouseEvent): void {
  if (downEvent.button !== 0) return;
  const [startPosition, edge] = [getTokenPosition(downEvent), getSpanEdge(editor, downEvent)];
  let dragPosition: number | undefined;
  const abortController = new AbortController();
  const options = { signal: abortController.signal };

  addEventListener(
    "mousemove",
    (event) => {
      const position = getTokenPosition(event);
      const hasMoved =
        dragPosition !== undefined ||
        Math.hypot(event.clientX - downEvent.clientX, event.clientY - downEvent.clientY) >
          DRAG_THRESHOLD_PIXELS;
      if (position === undefined || position === dragPosition || !hasMoved) return;
      if (edge && !editor.readOnly) editor.previewSpan = getDraggedSpan(edge, (dragPosition = position));
      // A drag within one marked token still counts as a click on it.
      else if (
        startPosition !== undefined &&
        (dragPosition !== undefined ||
          position !== startPosition ||
          !editor.annotation.findCovering(startPosition).length)
      )
        selectRange(editor, startPosition, (dragPosition = position));
      editor.onChange();
    },
    options,
  );

  addEventListener(
    "mouseup",
    (event) => {
      abortController.abort();
      editor.notice = "";
      if (editor.search?.kind === "text") editor.search = null;
      if (edge && dragPosition !== undefined) dropEdge(editor, edge, dragPosition);
      else if (edge) clickMarkable(editor, edge.markable, event.shiftKey);
      else if (startPosition === undefined) editor.selectedRange = editor.pickerPosition = null;
      else if (dragPosition === undefined && downEvent.detail > 1)
        selectRange(editor, startPosition, startPosition);
      else if (dragPosition === undefined) clickToken(editor, startPosition, event.shiftKey);
      editor.onChange();
    },
    options,
  );
}

/** A right click lists every markable on the token. */
export function handleContextMenu(editor: Editor, event: MouseEvent): void {
  const position = getTokenPosition(event);
  if (position === undefined || !editor.annotation.findCovering(position).length) return;
  event.preventDefault();
  [editor.pickerPosition, editor.selectedRange] = [position, null];
  editor.onChange();
}
