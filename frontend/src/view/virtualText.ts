/**
 * Virtual scrolling: renders only the blocks near the viewport. The others are placeholders of estimated
 * height.
 */
import { type ComponentChild, render } from "preact";
import { bisect, type TokenRange } from "../model/span.ts";
import type { Text } from "../model/text.ts";

const MIN_BLOCK_TOKENS = 120;
/** Blocks are nested in groups, so that layout and painting skip most of a long text at once. */
const BLOCKS_PER_GROUP = 40;
/** In pixels, for the height of a block that was never rendered. */
const ESTIMATED_ROW_HEIGHT = 32;
const ESTIMATED_TOKEN_WIDTH = 42;

interface Block {
  lines: TokenRange;
  element: HTMLElement;
}

export class VirtualText {
  readonly text: Text;
  readonly #scroller: HTMLElement;
  readonly #blocks: Block[] = [];
  readonly #renderedBlocks = new Set<Block>();
  #renderLines: (lines: TokenRange) => ComponentChild = () => null;

  constructor(scroller: HTMLElement, content: HTMLElement, text: Text, columnCount: number) {
    this.text = text;
    this.#scroller = scroller;
    const tokensPerRow = Math.max(4, content.clientWidth / columnCount / ESTIMATED_TOKEN_WIDTH);
    let [firstLine, rowCount] = [0, 0];
    text.lines.forEach(([start, end], line) => {
      rowCount += Math.ceil((end - start) / tokensPerRow);
      if (end - text.lines[firstLine]![0] < MIN_BLOCK_TOKENS && line < text.lines.length - 1) return;
      const element = document.createElement("div");
      element.style.height = `${rowCount * ESTIMATED_ROW_HEIGHT}px`;
      this.#blocks.push({ lines: [firstLine, line + 1], element });
      [firstLine, rowCount] = [line + 1, 0];
    });
    content.replaceChildren();
    this.#blocks.forEach(({ element }, index) => {
      if (index % BLOCKS_PER_GROUP === 0) content.append(document.createElement("div"));
      content.lastElementChild!.append(element);
    });
  }

  /** Renders the mounted blocks again with `renderLines`. */
  update(renderLines: (lines: TokenRange) => ComponentChild): void {
    this.#renderLines = renderLines;
    for (const { lines, element } of this.#renderedBlocks) render(renderLines(lines), element);
  }

  getTokenElement(position: number): HTMLElement | null {
    return this.#scroller.querySelector(`[data-token="${position}"]`);
  }

  /** The token range of the blocks in the viewport. */
  get visibleRange(): TokenRange {
    const blocks = this.#getBlocksNearViewport(0);
    const { lines } = this.text;
    return blocks.length ? [lines[blocks[0]!.lines[0]]![0], lines[blocks.at(-1)!.lines[1] - 1]![1]] : [0, 0];
  }

  /** Scrolls the token at `position` into view, with room above it for its antecedents. */
  scrollToToken(position: number): void {
    const line = this.text.getLineIndex(position);
    this.#renderBlock(this.#blocks[bisect(this.#blocks, ({ lines }) => lines[1] <= line)]!);
    const scroller = this.#scroller;
    const getOffset = () =>
      (this.getTokenElement(position)?.getBoundingClientRect().top ?? 0) -
      scroller.getBoundingClientRect().top;
    const height = scroller.clientHeight;
    if (getOffset() < height * 0.25 || getOffset() > height * 0.82)
      scroller.scrollTop += getOffset() - height * 0.5;
    this.preserveTokenPosition(position, () => this.#renderNearViewport(0));
  }

  /** Renders the blocks near the viewport, and unmounts distant ones. */
  updateAfterScroll(): void {
    const visible = this.#getBlocksNearViewport(0);
    const anchor = (visible.find((block) => this.#renderedBlocks.has(block)) ?? visible[0])?.element;
    this.#preserveAnchor(
      () => anchor,
      () => this.#renderNearViewport(0.6),
    );
    const retainedBlocks = new Set(this.#getBlocksNearViewport(1.2));
    const distantBlocks = [...this.#renderedBlocks].filter((block) => !retainedBlocks.has(block));
    const heights = distantBlocks.map(({ element }) => element.getBoundingClientRect().height);
    distantBlocks.forEach((block, index) => {
      render(null, block.element);
      block.element.style.height = `${heights[index]}px`;
      this.#renderedBlocks.delete(block);
    });
  }

  /**
   * Runs `changeLayout`, keeping the token at `position`, or else the first visible one, at its screen
   * position.
   */
  preserveTokenPosition(position: number, changeLayout: () => void): void {
    const [start, end] = this.visibleRange;
    this.#preserveAnchor(
      () => this.getTokenElement(start <= position && position < end ? position : start),
      changeLayout,
    );
  }

  #preserveAnchor(getAnchor: () => Element | null | undefined, changeLayout: () => void): void {
    const getTop = () => getAnchor()?.getBoundingClientRect().top;
    const topBefore = getTop();
    changeLayout();
    const drift = (getTop() ?? NaN) - (topBefore ?? NaN);
    if (Math.abs(drift) >= 1) this.#scroller.scrollTop += drift;
  }

  #renderNearViewport(margin: number): void {
    // Rendered blocks may be shorter than estimated, which brings more blocks into the viewport.
    for (
      let unrendered;
      (unrendered = this.#getBlocksNearViewport(margin).filter((block) => !this.#renderedBlocks.has(block)))
        .length;
    ) {
      for (const block of unrendered) this.#renderBlock(block);
    }
  }

  #renderBlock(block: Block): void {
    if (this.#renderedBlocks.has(block)) return;
    this.#renderedBlocks.add(block);
    block.element.style.height = "";
    render(this.#renderLines(block.lines), block.element);
  }

  /** Returns the blocks within `margin` viewport heights of the viewport. */
  #getBlocksNearViewport(margin: number): Block[] {
    const { top, bottom, height } = this.#scroller.getBoundingClientRect();
    const start = bisect(
      this.#blocks,
      ({ element }) => element.getBoundingClientRect().bottom <= top - margin * height,
    );
    const end = bisect(
      this.#blocks,
      ({ element }) => element.getBoundingClientRect().top < bottom + margin * height,
    );
    return this.#blocks.slice(start, end);
  }
}
