/** Components and helpers that the panel, the menus and the dialogs share. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Editor } from "../control/editor.ts";
import type { Annotation } from "../model/annotation.ts";
import { getValue } from "../model/markable.ts";
import { getEnd, type Span, getStart } from "../model/span.ts";
import type { Markable } from "../model/wire.ts";

export interface EditorProps {
  editor: Editor;
}

/** Returns an event handler that clears the notice, runs `action` and renders the editor. */
export function createHandler<EventType>(
  editor: Editor,
  action: (event: EventType) => unknown,
): (event: EventType) => void {
  return (event) => {
    editor.notice = "";
    action(event);
    editor.onChange();
  };
}

/** Returns handlers that highlight `span` in the text while the element is hovered. */
export function createPreviewHandlers(editor: Editor, span: Span) {
  const createPreviewSetter = (previewSpan: Span | null) => () => {
    if (editor.previewSpan === previewSpan) return;
    editor.previewSpan = previewSpan;
    editor.onChange();
  };
  // Not mouseenter, which also fires for a row that is rendered under a stationary mouse.
  return { onMouseMove: createPreviewSetter(span), onMouseLeave: createPreviewSetter(null) };
}

/** Defers `callback` until the next frame has been painted. */
export function runAfterPaint(callback: () => void): void {
  requestAnimationFrame(() => setTimeout(callback));
}

export const Key = ({ name }: { name: string }) => <kbd>{name}</kbd>;

// Not toLocaleString, which adds noticeable latency to every key press.
export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
export const formatPlural = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The text of `span` with up to `words` tokens of context on each side. */
export function SpanInContext({
  annotation: { text },
  span,
  words = 6,
}: {
  annotation: Annotation;
  span: Span;
  words?: number;
}) {
  const [start, end] = [getStart(span), getEnd(span)];
  const contextStart = Math.max(start - words, text.sentences[text.getSentenceIndex(start)]?.[0] ?? start);
  const contextEnd = Math.min(end + words, text.sentences[text.getSentenceIndex(end - 1)]?.[1] ?? end);
  return (
    <span class="context" dir="auto">
      {contextStart < start && text.getSpanText([[contextStart, start]]) + text.getSpaceAfter(start - 1)}
      <b>{text.getSpanText(span)}</b>
      {end < contextEnd && text.getSpaceAfter(end - 1) + text.getSpanText([[end, contextEnd]])}
    </span>
  );
}

export function getMentionLabel({ rules }: Annotation, markable: Markable): string {
  const kind =
    getValue(markable, rules.roles.mention) ??
    rules.getAttribute(rules.roles.mention)?.values?.[0]?.name ??
    "markable";
  return /^[nv]p$/.test(kind) ? kind.toUpperCase() : kind;
}

/** A guideline's example, whose pronoun is written in square brackets. */
export function Example({ text }: { text: string }) {
  return (
    <span class="example">
      {text.split(/[[\]]/).map((piece, index) => (index % 2 ? <b>{piece}</b> : piece))}
    </span>
  );
}

interface ModalProps extends EditorProps {
  title: string;
  wide?: boolean;
  onBeforeClose?: () => void;
  children: ComponentChildren;
}

export function Modal({ editor, title, wide, onBeforeClose, children }: ModalProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current!;
    dialog.showModal();
    return () => dialog.close();
  }, []);
  const close = createHandler(editor, () => {
    onBeforeClose?.();
    editor.dialog = null;
  });
  // A browser may close a dialog without asking first.
  const handleClose = (event: Event) => (event.target as Element).isConnected && close(event);
  return (
    <dialog
      ref={element}
      class={wide ? "wide" : undefined}
      aria-labelledby="dialog-title"
      onCancel={close}
      onClose={handleClose}
    >
      <h2 id="dialog-title">{title}</h2>
      <div class="dialog-body" tabIndex={0} role="group" aria-labelledby="dialog-title">
        {children}
      </div>
      <button class="quiet close" onClick={close}>
        Close <Key name="Esc" />
      </button>
    </dialog>
  );
}
