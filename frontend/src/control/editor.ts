/**
 * The editor's state, independent of the DOM: the selection, the undo stack, and the entry point for edits.
 */
import { UnsupportedLinkError, Draft } from "../changes/draft.ts";
import type { Annotation } from "../model/annotation.ts";
import { getCandidates } from "../model/candidates.ts";
import { getWarnings } from "../model/checks.ts";
import { bisect, type TokenRange, type Span, getStart } from "../model/span.ts";
import type { Translation } from "../model/translation.ts";
import type { Markable, EditorConfig, Step, Suggestion } from "../model/wire.ts";
import type { Adjudication } from "./adjudication.ts";
import type { Practice } from "./practice.ts";
import type { VersionedSteps } from "../saving/rebase.ts";
import type { RejectedEdit, SyncClient } from "../saving/sync.ts";
import type { Search } from "./search.ts";
import type { TextEdit } from "./textEdit.ts";

export type DialogName = "help" | "finish" | "history" | "chains" | "rejectedEdits" | "comment";

interface UndoEntry extends VersionedSteps {
  editId: string;
  /** The selection when the edit was made. */
  selectedKey: string | null;
}

export class Editor {
  readonly sync: SyncClient;
  readonly config: EditorConfig;
  /** Tokens selected by dragging or searching, which may become a markable. */
  selectedRange: TokenRange | null = null;
  /** The token whose markables the popup lists. */
  pickerPosition: number | null = null;
  /** A temporary highlight, as when hovering over a row of the panel. */
  previewSpan: Span | null = null;
  search: Search | null = null;
  dialog: DialogName | null = null;
  /** Text that is being typed and is not saved yet. */
  textEdit: TextEdit | null = null;
  /** The keys typed so far of a multi-key shortcut. */
  keyPrefix = "";
  /** The pronoun that was completed last, so that its antecedent's span can still be adjusted. */
  lastCompletedKey: string | null = null;
  /** A message about the result of the last action. */
  notice = "";
  /** A token to scroll to. The view resets it. */
  scrollTarget: number | null = null;
  suggestions = new Map<string, Suggestion>();
  translation: Translation | null = null;
  showsTranslation = true;
  adjudication: Adjudication | null = null;
  practice: Practice | null = null;
  /** Called after each synchronization, successful or not. */
  onSynced = (): void => {};
  onChange = (): void => {};
  #selectedKey: string | null = null;
  /** The start of the last selection, for advancing after it is deleted. */
  #lastPosition = 0;
  #redoStack: UndoEntry[] = [];
  #undoStack: UndoEntry[] = [];

  constructor(sync: SyncClient, config: EditorConfig) {
    this.sync = sync;
    this.config = config;
    sync.getRetainedSteps = () => [
      ...this.#undoStack,
      ...this.#redoStack,
      ...(this.textEdit ? [this.textEdit] : []),
    ];
    let [annotation, rejectedCount] = [sync.annotation, 0];
    sync.onChange = () => {
      if (sync.annotation !== annotation) this.#handleReload();
      if (sync.rejectedEdits.length > rejectedCount) this.dialog ??= "rejectedEdits";
      if (!sync.rejectedEdits.length && this.dialog === "rejectedEdits") this.dialog = null;
      [annotation, rejectedCount] = [sync.annotation, sync.rejectedEdits.length];
      this.onChange();
      this.onSynced();
    };
  }

  get annotation(): Annotation {
    return this.sync.annotation;
  }

  get selected(): Markable | undefined {
    return this.annotation.get(this.#selectedKey);
  }

  get readOnly(): boolean {
    return !this.config.mayEdit || this.sync.finished;
  }

  get canUndo(): boolean {
    return this.#undoStack.length > 0 && !this.readOnly;
  }

  get canRedo(): boolean {
    return this.#redoStack.length > 0 && !this.readOnly;
  }

  get suggestion(): Suggestion | undefined {
    return this.suggestions.get(this.#selectedKey ?? "");
  }

  /** The markables that the digit keys link, from 1. */
  get candidates(): Markable[] {
    const { selected } = this;
    if (!selected || this.readOnly || !this.annotation.isMention(selected) || this.adjudication?.isChoosing)
      return [];
    return getCandidates(this.annotation, selected, this.suggestion?.antecedents);
  }

  /**
   * Selects the markable `markableKey`, or else a mention at `position`, or else the first unfinished
   * pronoun.
   */
  selectInitial(markableKey: string | null, position: number | null): void {
    const { annotation } = this;
    const requested = annotation.get(markableKey);
    if (markableKey && !requested && position === null)
      this.notice = "The link names a markable that this annotation does not have.";
    if (requested) return this.select(requested);
    if (position === null || position >= annotation.text.words.length) {
      return this.select(
        annotation.pronouns.find((markable) => annotation.unfinished.has(markable)) ?? annotation.pronouns[0],
      );
    }
    const coveringMentions = annotation.findCovering(position);
    this.select(coveringMentions.find((markable) => annotation.isPronoun(markable)) ?? coveringMentions[0]);
    this.previewSpan = [[position, position + 1]];
    this.scrollTarget = this.#lastPosition = position;
  }

  select(markable: Markable | undefined, { scroll = true } = {}): void {
    this.#selectedKey = markable ? this.annotation.getKey(markable) : null;
    this.selectedRange = this.pickerPosition = this.previewSpan = this.lastCompletedKey = null;
    if (this.search?.kind === "antecedent") this.search = null;
    if (markable) this.#lastPosition = getStart(markable.span);
    if (markable && scroll) this.scrollTarget = this.#lastPosition;
  }

  /**
   * Returns the nearest markable in `direction` from the selection that satisfies `predicate`. `list` is in
   * text order.
   */
  findNeighbour(
    list: readonly Markable[],
    direction: 1 | -1,
    predicate: (markable: Markable) => boolean = () => true,
  ): Markable | undefined {
    const { selected } = this;
    let index = selected
      ? this.annotation.findIndexIn(list, selected)
      : bisect(list, ({ span }) => getStart(span) < this.#lastPosition);
    if (direction < 0 || (selected && list[index] === selected)) index += direction;
    while (list[index] && !predicate(list[index]!)) index += direction;
    return list[index];
  }

  /** Selects the next unfinished pronoun, wrapping around at the end of the document. */
  selectUnfinished(direction: 1 | -1 = 1): void {
    if (this.adjudication?.selectNextOpen(direction)) return;
    const { pronouns, unfinished } = this.annotation;
    const isUnfinished = (markable: Markable) => unfinished.has(markable);
    const nearest = this.findNeighbour(pronouns, direction, isUnfinished);
    const next = nearest ?? (direction > 0 ? pronouns.find(isUnfinished) : pronouns.findLast(isUnfinished));
    if (next) this.select(next);
    if (!next)
      this.notice = `No pronoun is left to do.${this.config.mayFinish && !this.readOnly ? " Shift+F finishes the document." : ""}`;
    else if (!nearest) this.notice = `Continuing from the ${direction > 0 ? "top" : "end"}.`;
  }

  /** Submits the steps from `buildSteps` as one edit. Returns whether anything changed. */
  applyChange(buildSteps: (draft: Draft) => void): boolean {
    if (this.readOnly) {
      this.notice = this.config.mayEdit
        ? "This document is finished. Reopen it to change it."
        : "This annotation is read-only.";
      return false;
    }
    const draft = new Draft(this.annotation);
    try {
      buildSteps(draft);
    } catch (error) {
      if (!(error instanceof UnsupportedLinkError)) throw error;
      this.notice = error.message;
      return false;
    }
    this.adjudication?.recordManualDecision(draft);
    const { steps } = draft;
    if (!steps.length) return false;
    this.submit(steps);
    return true;
  }

  /** Queue `steps` as one edit that can be undone. */
  submit(steps: Step[]): void {
    const editId = this.sync.submit(steps);
    this.#undoStack.push({ editId, steps, selectedKey: this.#selectedKey, digest: this.sync.content.digest });
    this.#redoStack = [];
  }

  /**
   * Discards the edits of `rejectedEdit`. They were never applied, so they leave the undo and redo stacks.
   */
  dismissRejectedEdit(rejectedEdit: RejectedEdit): void {
    const editIds = new Set(rejectedEdit.edits.map(({ id }) => id));
    this.#undoStack = this.#undoStack.filter(({ editId }) => !editIds.has(editId));
    this.#redoStack = this.#redoStack.filter(({ editId }) => !editIds.has(editId));
    this.sync.dismissRejectedEdit(rejectedEdit);
  }

  /** Changes the selected markable, and advances if that completes a pronoun without a warning. */
  changeSelected(buildSteps: (draft: Draft, selected: Markable) => void): void {
    const { annotation, selected } = this;
    if (!selected) return;
    const wasUnfinished = annotation.unfinished.has(selected);
    this.selectedRange = this.pickerPosition = this.previewSpan = null;
    if (!this.applyChange((draft) => buildSteps(draft, selected))) return;
    const currentState = this.selected;
    this.lastCompletedKey = null;
    if (
      wasUnfinished &&
      !(
        currentState &&
        (annotation.unfinished.has(currentState) || getWarnings(annotation, currentState).length)
      )
    )
      this.advance();
  }

  advance(): void {
    const completedKey = this.#selectedKey;
    this.selectUnfinished();
    if (this.#selectedKey !== completedKey) this.lastCompletedKey = completedKey;
  }

  undo(): void {
    if (this.canUndo) this.#revertLastEdit(this.#undoStack, this.#redoStack, "Undone.");
  }

  redo(): void {
    if (this.canRedo) this.#revertLastEdit(this.#redoStack, this.#undoStack, "Redone.");
  }

  #revertLastEdit(sourceStack: UndoEntry[], targetStack: UndoEntry[], notice: string): void {
    // A rejected edit cannot be reverted until the user has resolved it.
    if (
      this.sync.rejectedEdits.some(({ edits }) => edits.some(({ id }) => id === sourceStack.at(-1)!.editId))
    ) {
      this.dialog = "rejectedEdits";
      return;
    }
    const { steps, selectedKey } = sourceStack.pop()!;
    const inverse = steps.map((step) => ({ ...step, before: step.after, after: step.before }));
    const editId = this.sync.submit(inverse);
    targetStack.push({ editId, steps: inverse, selectedKey, digest: this.sync.content.digest });
    this.select(
      this.annotation.get(selectedKey) ?? inverse.find(({ after }) => after)?.after ?? this.selected,
    );
    this.notice = notice;
  }

  #handleReload(): void {
    const { digest } = this.sync.content;
    // The server could not rebase these steps.
    if (this.sync.getRetainedSteps().some((entry) => entry.digest !== digest))
      [this.#undoStack, this.#redoStack] = [[], []];
    this.search = this.translation = null;
    this.suggestions = new Map();
    if (this.selected) this.select(this.selected);
    else this.selectInitial(null, null);
    this.notice = "The document was changed on the server, and has been loaded again.";
  }
}
