/** Mouse actions in the text, in terms of tokens and markables. */
import { canLink } from "../model/candidates.ts";
import { PEER_LINKED_FUNCTIONS } from "../model/roles.ts";
import { type TokenRange, type Span, mergeRanges } from "../model/span.ts";
import type { Markable } from "../model/wire.ts";
import { awaitsAntecedent, linkTo, setSpan } from "./actions.ts";
import type { Editor } from "./editor.ts";

/** One end of one part of a markable. */
export interface SpanEdge {
  markable: Markable;
  part: number;
  side: "start" | "end";
}

/**
 * Whether a plain click links `markable`: only if the selected pronoun needs a link. It never replaces one.
 */
function shouldLinkOnClick(editor: Editor, markable: Markable): boolean {
  const { annotation, selected, readOnly } = editor;
  if (
    !selected ||
    readOnly ||
    !annotation.unfinished.has(selected) ||
    !annotation.rules.distinguishesPronouns
  )
    return false;
  const isPeer = PEER_LINKED_FUNCTIONS.includes(annotation.getFunctionRole(selected) ?? "");
  return !isPeer && awaitsAntecedent(editor, selected) && !annotation.isPronoun(markable);
}

export function mayLink({ annotation, selected, readOnly }: Editor, markable: Markable): boolean {
  return selected !== undefined && selected !== markable && !readOnly && canLink(annotation, selected);
}

export function clickMarkable(editor: Editor, markable: Markable, isShiftPressed: boolean): void {
  if (isShiftPressed ? mayLink(editor, markable) : shouldLinkOnClick(editor, markable)) {
    linkTo(editor, { markable, span: markable.span }, { part: isShiftPressed });
  } else {
    editor.select(markable, { scroll: false });
  }
}

export function clickToken(editor: Editor, position: number, isShiftPressed: boolean): void {
  const coveringMentions = editor.annotation.findCovering(position);
  const [narrowest] = coveringMentions;
  editor.selectedRange = editor.pickerPosition = null;
  if (!narrowest) return;
  // The first click selects a pronoun inside an NP; the second lists the enclosing markables.
  const isUnselectedPronoun = editor.annotation.isPronoun(narrowest) && narrowest !== editor.selected;
  if (coveringMentions.length === 1 || isUnselectedPronoun) clickMarkable(editor, narrowest, isShiftPressed);
  else editor.pickerPosition = position;
}

export function selectRange(editor: Editor, anchor: number, focus: number): void {
  editor.pickerPosition = null;
  editor.selectedRange = [Math.min(anchor, focus), Math.max(anchor, focus) + 1];
}

/** Returns the markable's span with the edge moved to the token at `position`. */
export function getDraggedSpan({ markable: { span }, part, side }: SpanEdge, position: number): Span {
  const [start, end] = span[part]!;
  const moved: TokenRange = side === "start" ? [position, end] : [start, position + 1];
  // Dragging an edge past the other removes that part, unless it is the only one.
  const singleToken: TokenRange = side === "start" ? [end - 1, end] : [start, start + 1];
  return mergeRanges(span.with(part, moved[0] < moved[1] || span.length > 1 ? moved : singleToken));
}

export function dropEdge(editor: Editor, edge: SpanEdge, position: number): void {
  setSpan(editor, edge.markable, getDraggedSpan(edge, position));
}
