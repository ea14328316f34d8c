/**
 * Practice on a training text. The server returns gold's answer only for pronouns that the trainee has
 * answered.
 */
import type { Editor } from "./editor.ts";
import type { PracticeAnswer, PracticeResponse } from "../model/wire.ts";

export const isCorrect = ({ right }: PracticeAnswer): boolean => Object.values(right).every(Boolean);

export class Practice {
  /** In the order in which they were first answered. */
  answers: PracticeAnswer[] = [];
  /** How many of gold's pronouns have no answer. */
  missedCount = 0;
  /** Those pronouns, once the annotation is finished. */
  missed: PracticeAnswer[] = [];
  readonly #editor: Editor;
  #changeCount = -1;
  #wasFinished = false;

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  /** The selected pronoun's answer if it has one, or else the latest. */
  get visibleAnswer(): PracticeAnswer | undefined {
    return this.answers.find(({ id }) => id === this.#editor.selected?.id) ?? this.answers.at(-1);
  }

  /** For each attribute, the number of correct first answers and of all first answers. */
  get score(): Map<string, [right: number, all: number]> {
    const score = new Map<string, [number, number]>();
    for (const [name, isAttributeCorrect] of this.answers.flatMap((answer) => Object.entries(answer.right))) {
      const [correctCount, totalCount] = score.get(name) ?? [0, 0];
      score.set(name, [correctCount + Number(isAttributeCorrect), totalCount + 1]);
    }
    return score;
  }

  async refresh(): Promise<void> {
    const { annotation, sync } = this.#editor;
    const { changeCount } = annotation;
    const { finished } = sync;
    if (sync.queue.length || (changeCount === this.#changeCount && finished === this.#wasFinished)) return;
    const { answers, missed, missedCount } = await sync.request<PracticeResponse>("practice/");
    if (changeCount < this.#changeCount) return;
    [this.answers, this.missed, this.missedCount] = [answers, missed, missedCount];
    [this.#changeCount, this.#wasFinished] = [changeCount, finished];
    this.#editor.onChange();
  }
}
