import type { Step } from "../model/wire.ts";
export interface QueuedStep extends Step {
  /** The revision that the change was made on. */
  seen: string | null;
  /** The markable's text, used to relocate it after a token correction. */
  words: string;
}

export interface QueuedEdit {
  id: string;
  /** Sorts edits by creation. */
  order: number;
  /** Identifies the tokens that the steps' positions refer to. */
  digest: string;
  steps: QueuedStep[];
}

export type KeyValueStorage = Pick<Storage, "getItem" | "setItem" | "removeItem" | "key" | "length">;

/** Persists unacknowledged edits. Each has its own storage key, so that tabs never overwrite each other's. */
export class Outbox {
  readonly #storage: KeyValueStorage | undefined;
  readonly #prefix: string;
  readonly #unstoredIds = new Set<string>();

  /** `storage` is undefined if the browser denies access to it. */
  constructor(storage: KeyValueStorage | undefined, name: string) {
    this.#storage = storage;
    this.#prefix = `parcor-edit:${name}:`;
  }

  /** Whether every pending edit would survive closing the tab. */
  get isDurable(): boolean {
    return this.#unstoredIds.size === 0;
  }

  loadAll(): QueuedEdit[] {
    const storage = this.#storage;
    const keys = Array.from({ length: storage?.length ?? 0 }, (_, index) => storage?.key(index) ?? "");
    return keys
      .filter((key) => key.startsWith(this.#prefix))
      .flatMap((key) => (JSON.parse(storage?.getItem(key) ?? "null") as QueuedEdit | null) ?? [])
      .toSorted((first, second) => first.order - second.order);
  }

  add(edit: QueuedEdit): void {
    this.#unstoredIds.add(edit.id);
    try {
      this.#storage?.setItem(this.#prefix + edit.id, JSON.stringify(edit));
      if (this.#storage) this.#unstoredIds.delete(edit.id);
    } catch {
      // The storage is full. The edit is still sent, and the indicator says not to close the tab.
    }
  }

  remove({ id }: QueuedEdit): void {
    this.#unstoredIds.delete(id);
    this.#storage?.removeItem(this.#prefix + id);
  }
}
