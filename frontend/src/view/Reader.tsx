import { Component, createRef } from "preact";
import { MINIMAP_CELL_COUNT } from "../model/annotation.ts";
import { type TokenRange, getStart } from "../model/span.ts";
import { Lines } from "./Lines.tsx";
import { createHandler, runAfterPaint, type EditorProps } from "./components.tsx";
import { handleContextMenu, handleMouseDown } from "./pointer.ts";
import { Popup } from "./Popup.tsx";
import { Scene } from "./scene.ts";
import { VirtualText } from "./virtualText.ts";

/** The text with its translation, and the minimap of unfinished pronouns. */
export class Reader extends Component<EditorProps> {
  readonly #scroller = createRef<HTMLDivElement>();
  readonly #content = createRef<HTMLDivElement>();
  readonly #viewportMarker = createRef<SVGRectElement>();
  #virtualText: VirtualText | undefined;
  #layout: unknown[] = [];

  override componentDidMount(): void {
    this.componentDidUpdate();
    this.#scroller.current!.focus({ preventScroll: true });
    // The observer also fires once initially, which renders the text around the viewport.
    runAfterPaint(() => new ResizeObserver(this.#handleScroll).observe(this.#scroller.current!));
  }

  override componentDidUpdate(): void {
    const { editor } = this.props;
    const { annotation, selected, sync } = editor;
    const content = this.#content.current!;
    const isParallel = sync.content.translated && editor.showsTranslation;
    if (this.#virtualText?.text !== annotation.text) {
      this.#virtualText = new VirtualText(
        this.#scroller.current!,
        content,
        annotation.text,
        isParallel ? 2 : 1,
      );
      editor.scrollTarget ??= 0;
    }
    const virtualText = this.#virtualText;
    const scene = new Scene(editor);
    const translation = isParallel ? editor.translation : null;
    const renderLines = () => {
      content.classList.toggle("parallel", isParallel);
      virtualText.update((lines: TokenRange) => (
        <Lines
          {...{ scene, lines, translation }}
          language={sync.content.language}
          rightToLeft={sync.content.rightToLeft}
        />
      ));
    };
    if (this.#layout[0] === isParallel && this.#layout[1] === translation) renderLines();
    else {
      virtualText.preserveTokenPosition(selected ? getStart(selected.span) : 0, renderLines);
      if (this.#layout.length) requestAnimationFrame(this.#handleScroll);
    }
    this.#layout = [isParallel, translation];
    if (editor.scrollTarget !== null) virtualText.scrollToToken(editor.scrollTarget);
    editor.scrollTarget = null;
    this.#positionPopup();
  }

  #positionPopup(): void {
    const { pickerPosition, selectedRange } = this.props.editor;
    const scroller = this.#scroller.current!;
    const popup =
      (pickerPosition ?? selectedRange) === null ? null : scroller.querySelector<HTMLElement>(".popup");
    const tokenElements = [
      pickerPosition ?? selectedRange?.[0],
      pickerPosition ?? (selectedRange && selectedRange[1] - 1),
    ].map((position) => popup && this.#virtualText!.getTokenElement(position ?? 0));
    const [first, last] = tokenElements.map((element) => element?.getBoundingClientRect());
    if (!popup || !last) return;
    const scrollerRect = scroller.getBoundingClientRect();
    const fitsBelow = last.bottom + popup.offsetHeight + 12 < scrollerRect.bottom;
    const top = fitsBelow
      ? last.bottom + 6
      : Math.max(scrollerRect.top, (first ?? last).top - popup.offsetHeight - 6);
    popup.style.top = `${top - scrollerRect.top + scroller.scrollTop}px`;
    popup.style.left = `${Math.max(0, Math.min(last.left - scrollerRect.left, scroller.clientWidth - popup.offsetWidth - 8))}px`;
  }

  readonly #handleScroll = (): void => {
    const virtualText = this.#virtualText!;
    virtualText.updateAfterScroll();
    const [first, end] = virtualText.visibleRange.map(
      (position) => (position * MINIMAP_CELL_COUNT) / virtualText.text.words.length,
    );
    this.#viewportMarker.current!.setAttribute("y", String(first));
    this.#viewportMarker.current!.setAttribute("height", String(Math.max(1, end! - first!)));
  };

  render({ editor }: EditorProps) {
    const { annotation, selected } = editor;
    const tokenCount = annotation.text.words.length;
    const minimapPath = Array.from(annotation.unfinishedCountByCell, (count, cell) =>
      count ? `M3 ${cell}h6v1h-6z` : "",
    ).join("");
    const handleMinimapClick = createHandler(editor, (event: MouseEvent) => {
      const { top, height } = (event.currentTarget as Element).getBoundingClientRect();
      editor.scrollTarget = Math.max(
        0,
        Math.min(tokenCount - 1, Math.floor(((event.clientY - top) / height) * tokenCount)),
      );
    });
    return (
      <div class="reader">
        <div
          class="scroller"
          ref={this.#scroller}
          tabIndex={0}
          role="region"
          aria-label="Text"
          onScroll={this.#handleScroll}
        >
          <div
            class="sheet"
            ref={this.#content}
            onMouseDown={(event) => handleMouseDown(editor, event)}
            onContextMenu={(event) => handleContextMenu(editor, event)}
          />
          <Popup editor={editor} />
        </div>
        <svg
          class="map"
          viewBox={`0 0 12 ${MINIMAP_CELL_COUNT}`}
          preserveAspectRatio="none"
          role="img"
          aria-label="Where pronouns are left to do"
          onClick={handleMinimapClick}
        >
          <rect class="in-view" ref={this.#viewportMarker} width="12" />
          <path class="left" d={minimapPath} />
          {selected && (
            <rect
              class="selection-marker"
              width="12"
              height="1"
              y={Math.floor((getStart(selected.span) * MINIMAP_CELL_COUNT) / tokenCount)}
            />
          )}
        </svg>
      </div>
    );
  }
}
