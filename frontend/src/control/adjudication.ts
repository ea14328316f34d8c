/** The queue of disputes over gold. corpus/adjudication/queue.py defines disputes and decisions. */
import type { Draft } from "../changes/draft.ts";
import type { Editor } from "./editor.ts";
import { getLevel } from "../model/markable.ts";
import { covers, getStart } from "../model/span.ts";
import type {
  AnnotatorChoice,
  Dispute,
  DisputesResponse,
  Markable,
  ProposalResponse,
} from "../model/wire.ts";
import { RequestError } from "../saving/api.ts";

export const DECISIONS_LEVEL = "parcor;decisions";

export class Adjudication {
  disputes: Dispute[] = [];
  readonly #editor: Editor;
  /** The dispute that was selected last. It is the current one where gold has no markable to select. */
  #lastVisited: Dispute | undefined;
  /** The dispute that the lead is deciding manually, so that digits link antecedents. */
  #manualDispute: Dispute | undefined;
  #isRequesting = false;

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  get openDisputes(): Dispute[] {
    return this.disputes.filter((dispute) => !this.isDecided(dispute));
  }

  get currentDispute(): Dispute | undefined {
    const { selected } = this.#editor;
    if (!selected) return this.#lastVisited;
    if (getLevel(selected) === DECISIONS_LEVEL) return this.disputes.find(({ id }) => id === selected.id);
    const isSelected = (dispute: Dispute) => this.findMarkable(dispute) === selected;
    return this.#lastVisited && isSelected(this.#lastVisited)
      ? this.#lastVisited
      : this.disputes.find(isSelected);
  }

  /** Whether digits currently accept annotators' choices. */
  get isChoosing(): boolean {
    const { currentDispute } = this;
    return currentDispute !== undefined && currentDispute !== this.#manualDispute && !this.#editor.readOnly;
  }

  isDecided({ id }: Dispute): boolean {
    return this.#editor.annotation.getByAddress({ level: DECISIONS_LEVEL, id }) !== undefined;
  }

  /** Returns the disputed markable. One that was created after the queue was loaded is found by its span. */
  findMarkable({ gold, choices }: Dispute): Markable | undefined {
    const { annotation } = this.#editor;
    return (
      annotation.get(gold) ?? choices.flatMap(({ span }) => (span ? annotation.findBySpan(span) : []))[0]
    );
  }

  async load(): Promise<void> {
    const visitedPosition = this.#lastVisited && getStart(this.#lastVisited.span);
    ({ disputes: this.disputes } = await this.#editor.sync.request<DisputesResponse>("disputes/"));
    this.#lastVisited = this.disputes.find(({ span }) => getStart(span) === visitedPosition);
  }

  /** Selects the dispute at `position`, or the first open one if that is null. */
  selectInitial(position: number | null): void {
    const first =
      position === null ? this.openDisputes[0] : this.disputes.find(({ span }) => covers(span, position));
    if (first) this.selectDispute(first);
  }

  selectDispute(dispute: Dispute): void {
    const editor = this.#editor;
    [this.#lastVisited, this.#manualDispute] = [dispute, undefined];
    editor.select(this.findMarkable(dispute));
    editor.scrollTarget = getStart(dispute.span);
  }

  /** Selects the next open dispute, wrapping around. Returns whether there is one. */
  selectNextOpen(direction: 1 | -1): boolean {
    const { disputes, currentDispute, openDisputes } = this;
    const { selected } = this.#editor;
    const position = selected ? getStart(selected.span) : -1;
    const getOffset = (dispute: Dispute) =>
      currentDispute
        ? disputes.indexOf(dispute) - disputes.indexOf(currentDispute)
        : getStart(dispute.span) - position;
    const next =
      direction > 0
        ? (openDisputes.find((dispute) => getOffset(dispute) > 0) ?? openDisputes[0])
        : (openDisputes.findLast((dispute) => getOffset(dispute) < 0) ?? openDisputes.at(-1));
    if (next) this.selectDispute(next);
    return next !== undefined;
  }

  /** Returns the action that overrides the key `name` while a dispute is selected. */
  getKeyAction(name: string, digit: number | undefined): (() => void) | undefined {
    const { currentDispute } = this;
    if (!currentDispute || this.#editor.readOnly || this.#editor.selectedRange) return undefined;
    if (name === "Enter") return () => this.keepGold();
    if (name === "Shift+A") return () => this.toggleDigitMode();
    const choice =
      this.isChoosing && digit && !name.startsWith("Shift") ? currentDispute.choices[digit - 1] : undefined;
    return choice && (() => void this.acceptChoice(choice));
  }

  toggleDigitMode(): void {
    this.#manualDispute = this.isChoosing ? this.currentDispute : undefined;
  }

  /** Decides the current dispute without changing gold. */
  keepGold(): void {
    const editor = this.#editor;
    const { currentDispute } = this;
    if (currentDispute) editor.applyChange((draft) => recordDecision(draft, currentDispute));
    editor.selectUnfinished();
  }

  async acceptChoice({ annotator }: AnnotatorChoice): Promise<void> {
    const editor = this.#editor;
    const { currentDispute } = this;
    // A second key press during the request would decide the next dispute before the lead sees it.
    if (!currentDispute || this.#isRequesting) return;
    this.#isRequesting = true;
    try {
      // The server computes the proposal from its gold, so the pending edits must be saved first.
      await editor.sync.flush();
      const { changeCount } = editor.annotation;
      if (editor.sync.queue.length) throw new RequestError(0);
      const query = new URLSearchParams({
        dispute: currentDispute.id,
        annotator,
        token: String(getStart(currentDispute.span)),
      });
      const { changes } = await editor.sync.request<ProposalResponse>(`proposal/?${query}`);
      if (changeCount !== editor.annotation.changeCount)
        throw new RequestError(0, { detail: "gold changed meanwhile" });
      editor.applyChange((draft) => {
        for (const change of changes) draft.write(change, change.state);
        recordDecision(draft, currentDispute);
      });
      this.selectDispute(currentDispute);
      editor.selectUnfinished();
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      editor.notice = `Nothing was decided: ${error.message}.`;
      if (error.status === 409) await this.load().catch(() => {});
    } finally {
      this.#isRequesting = false;
      editor.onChange();
    }
  }

  /** Adds the decision to `draft` if that completes or deletes the disputed markable. */
  recordManualDecision(draft: Draft): void {
    const { annotation, selected } = this.#editor;
    const { currentDispute } = this;
    const step = selected && draft.steps.find((candidate) => annotation.getByAddress(candidate) === selected);
    if (!currentDispute || !step) return;
    this.#manualDispute = this.#lastVisited = currentDispute;
    const { after } = step;
    const isCompleted =
      after && annotation.unfinished.has(selected) && !annotation.getMissingNames(after).length;
    if (!after || isCompleted) recordDecision(draft, currentDispute);
  }
}

function recordDecision(draft: Draft, { id, span }: Dispute): void {
  draft.write({ level: DECISIONS_LEVEL, id }, { level: DECISIONS_LEVEL, id, span });
}
