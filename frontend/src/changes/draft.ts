import type { Annotation } from "../model/annotation.ts";
import { type Address, getAddress, isSameState } from "../model/markable.ts";
import type { Markable, Step } from "../model/wire.ts";

/** MMAX2 reads the number of an id as a Java int. */
const generateName = (prefix: string): string => `${prefix}_${1 + Math.floor(Math.random() * 999_999_999)}`;

/** A link that the scheme cannot store. The message is for the annotator. */
export class UnsupportedLinkError extends Error {}

/** Collects the steps of one edit, without modifying the annotation. */
export class Draft {
  readonly annotation: Annotation;
  readonly #steps = new Map<string, Step>();

  constructor(annotation: Annotation) {
    this.annotation = annotation;
  }

  get steps(): Step[] {
    return [...this.#steps.values()].filter(({ before, after }) => !isSameState(before, after));
  }

  getByAddress(address: Address): Markable | null {
    const step = this.#steps.get(this.annotation.getKey(address));
    return step ? step.after : (this.annotation.getByAddress(address) ?? null);
  }

  /** Returns `markable` with the draft's steps applied. */
  getCurrentState(markable: Markable): Markable {
    return this.getByAddress(getAddress(markable)) ?? markable;
  }

  /** Sets the state to exactly `after`. Null deletes the markable. */
  write({ level, id }: Address, after: Markable | null): void {
    const before = this.annotation.getByAddress({ level, id }) ?? null;
    this.#steps.set(this.annotation.getKey({ level, id }), { level, id, before, after });
  }

  /** Records a manual change, which clears the pipeline's `certain` flag. */
  put(changed: Markable): void {
    const { certain: _, ...uncertainState } = changed;
    this.write(
      getAddress(changed),
      isSameState(changed, this.annotation.getByAddress(changed) ?? null) ? changed : uncertainState,
    );
  }

  generateMarkableId(): string {
    const id = generateName("markable");
    return this.annotation.get(id) ? this.generateMarkableId() : id;
  }

  generateSetName(): string {
    const name = generateName("set");
    return this.annotation.hasSet(name) ? this.generateSetName() : name;
  }
}
