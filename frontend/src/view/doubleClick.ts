import type { Editor } from "../control/editor.ts";

const CONTROL_SELECTOR = "button, a, input[type=checkbox]";

/**
 * Make a double click act once, anywhere in the editor. The first click may move the selection or close a
 * menu, so that the second would act on something unseen. It is dropped if either click is on a control, or
 * the first made an edit. A double click on words or in a text field keeps its meaning, and `data-repeatable`
 * buttons count each click.
 */
export function suppressDoubleClicks(editor: Editor): void {
  let firstClick = { control: null as Element | null, changeCount: 0 };
  let isSuppressed = false;
  const handleMouseEvent = (event: MouseEvent) => {
    if (event.type === "mousedown") {
      const control = (event.target as Element).closest?.(CONTROL_SELECTOR) ?? null;
      if (event.detail < 2) firstClick = { control, changeCount: editor.annotation.changeCount };
      const isRepeatable =
        control !== null && control === firstClick.control && control.hasAttribute("data-repeatable");
      isSuppressed =
        event.detail > 1 &&
        !isRepeatable &&
        Boolean(control ?? firstClick.control ?? firstClick.changeCount !== editor.annotation.changeCount);
    }
    // A click by keyboard has a `detail` of 0.
    if (!isSuppressed || event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["mousedown", "mouseup", "click"] as const)
    addEventListener(type, handleMouseEvent, { capture: true });
}
