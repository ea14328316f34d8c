/** Keeps the local annotation equal to the server's with the pending edits applied. */
import { Annotation } from "../model/annotation.ts";
import { type Address, isSameState, getTargets } from "../model/markable.ts";
import { Text } from "../model/text.ts";
import type {
  EditorChanges,
  EditorContent,
  StoredState,
  Edit,
  EditResponse,
  Markable,
  Step,
} from "../model/wire.ts";
import { RequestError, type RequestFunction, type TransientErrorKind } from "./api.ts";
import { rebasePendingSteps, type VersionedSteps } from "./rebase.ts";
import type { Outbox, QueuedEdit } from "./outbox.ts";

/**
 * An edit that was not applied, with the edits that depend on it. They stay stored until the user decides.
 */
export interface RejectedEdit {
  kind: "conflict" | "refused" | "text corrected" | "finished";
  reason: string;
  edits: QueuedEdit[];
  /** Conflicting markables that these edits do not change, such as a deleted antecedent. */
  blockingAddresses: Address[];
}

/** After this many responses with status 500, an edit counts as refused. */
const MAX_SEND_ATTEMPTS = 3;
/** A revision that no markable has, so that the server responds with a conflict. */
const STALE_REVISION = "out of date";

// Not randomUUID, which pages served over plain HTTP lack.
const generateEditId = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(3)), (randomValue) =>
    randomValue.toString(36).padStart(7, "0"),
  ).join("");

export class SyncClient {
  annotation!: Annotation;
  content!: EditorContent;
  finished = false;
  queue: QueuedEdit[] = [];
  rejectedEdits: RejectedEdit[] = [];
  transientError: TransientErrorKind | null = null;
  /** The server's message with status 503, such as a full disk. */
  outageMessage = "";
  /** Whether a save succeeded since the last timer tick, which makes polling unnecessary. */
  hasRecentResponse = false;
  onChange = (): void => {};
  /** Returns other steps that need rebasing after a correction, such as the undo stack. */
  getRetainedSteps = (): VersionedSteps[] => [];
  readonly request: RequestFunction;
  readonly outbox: Outbox;
  /** The server's state of each markable that has been edited, here or elsewhere. */
  #serverStates = new Map<string, StoredState>();
  #version = 0;
  #lastOrder = 0;
  #failureCount = 0;
  #needsPull = false;
  #activeRun: Promise<void> | null = null;

  constructor(content: EditorContent, request: RequestFunction, outbox: Outbox) {
    this.request = request;
    this.outbox = outbox;
    this.#load(content);
    this.loadStoredEdits();
  }

  /** Queues the edits that an earlier visit or another tab stored. Sending an edit is idempotent. */
  loadStoredEdits(): void {
    const knownIds = new Set(
      [...this.queue, ...this.rejectedEdits.flatMap(({ edits }) => edits)].map(({ id }) => id),
    );
    const storedEdits = this.outbox.loadAll().filter(({ id }) => !knownIds.has(id));
    this.queue = [...this.queue, ...storedEdits].toSorted((first, second) => first.order - second.order);
    this.#lastOrder = Math.max(this.#lastOrder, storedEdits.at(-1)?.order ?? 0);
    this.#applyQueue();
  }

  /**
   * Applies `steps` locally and queues them as one edit, whose id it returns. A stale `before` causes a
   * conflict.
   */
  submit(steps: Step[]): string {
    const { annotation } = this;
    const queuedSteps = steps.map((step) => {
      const isCurrent = isSameState(step.before, annotation.getByAddress(step) ?? null);
      const words = annotation.text.getSpanText((step.after ?? step.before)?.span ?? []);
      return { ...step, words, seen: isCurrent ? this.#getPendingState(step).revision : STALE_REVISION };
    });
    this.#lastOrder = Math.max(Date.now(), this.#lastOrder + 1);
    const edit = {
      id: generateEditId(),
      order: this.#lastOrder,
      digest: this.content.digest,
      steps: queuedSteps,
    };
    this.outbox.add(edit);
    this.queue.push(edit);
    for (const step of steps) {
      this.#getServerState(step);
      annotation.put(step, step.after);
    }
    void this.flush();
    return edit.id;
  }

  /** The latest server version that this client has seen. */
  get version(): number {
    return this.#version;
  }

  dismissRejectedEdit(rejectedEdit: RejectedEdit): void {
    this.rejectedEdits = this.rejectedEdits.filter((candidate) => candidate !== rejectedEdit);
    for (const edit of rejectedEdit.edits) this.outbox.remove(edit);
  }

  /** Pulls the server's changes, and sends the pending edits. */
  refresh(): Promise<void> {
    this.#needsPull = true;
    return this.flush();
  }

  /** Sends the pending edits. Requests are sequential, so that responses arrive in order. */
  flush(): Promise<void> {
    // In a separate task, so that the browser paints first.
    return (this.#activeRun ??= new Promise((resolve) => setTimeout(resolve)).then(() =>
      this.#processQueue(),
    ));
  }

  async #processQueue(): Promise<void> {
    try {
      for (
        this.#applyFinishedState();
        this.#needsPull || this.#needsRebase || this.#hasSendableEdits;
        this.#applyFinishedState()
      ) {
        const isPull = this.#needsPull || this.#needsRebase;
        await (isPull ? this.#pull() : this.#send(this.queue[0]!));
        // A server with a full disk still serves reads, so with pending edits only a save clears the error.
        if (!isPull || !this.#hasSendableEdits) this.transientError = null;
        if (this.queue.length) this.onChange();
      }
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.outageMessage = error.status === 503 ? error.message : "";
      this.transientError = error.transientKind ?? "offline";
    } finally {
      this.#activeRun = null;
      this.onChange();
    }
  }

  /** A finished annotation accepts no edits. They are rejected, and queued again when it is reopened. */
  #applyFinishedState(): void {
    if (this.finished) {
      if (this.#needsPull || this.#needsRebase) return;
      const edits = this.queue;
      if (!edits.length) return;
      this.queue = [];
      this.rejectedEdits.push({ kind: "finished", reason: "", edits, blockingAddresses: [] });
      this.#updateServerStates(edits.flatMap(({ steps }) => steps.map((step) => this.#getServerState(step))));
    } else if (this.rejectedEdits.some(({ kind }) => kind === "finished")) {
      const edits = this.rejectedEdits.flatMap((rejectedEdit) =>
        rejectedEdit.kind === "finished" ? rejectedEdit.edits : [],
      );
      this.rejectedEdits = this.rejectedEdits.filter(({ kind }) => kind !== "finished");
      this.queue = [...edits, ...this.queue];
      this.#applyQueue();
    }
  }

  async #pull(): Promise<void> {
    this.#needsPull = false;
    const changes = await this.request<EditorChanges>(`changes/?since=${this.#version}`);
    // A lower version means that the server was restored from a backup.
    if (changes.basis !== this.content.basis || changes.version < this.#version || this.#needsRebase)
      return this.#reload();
    this.#version = changes.version;
    this.finished = changes.finished;
    this.#updateServerStates(changes.changed);
  }

  get #hasSendableEdits(): boolean {
    return this.queue.length > 0 && !this.finished;
  }

  /** Whether a pending edit was made on other tokens or another scheme than the loaded ones. */
  get #needsRebase(): boolean {
    return this.queue.some(({ digest }) => digest !== this.content.digest);
  }

  async #reload(): Promise<void> {
    const content = await this.request<EditorContent>("content/");
    const getPending = () => [
      ...this.queue,
      ...this.rejectedEdits.flatMap(({ edits }) => edits),
      ...this.getRetainedSteps(),
    ];
    this.#needsPull = !(await rebasePendingSteps(this.request, content.digest, getPending));
    if (this.#needsPull) return;
    const isUnmapped = ({ digest }: QueuedEdit) => digest !== content.digest;
    for (const rejectedEdit of this.rejectedEdits)
      if (rejectedEdit.edits.some(isUnmapped)) rejectedEdit.kind = "text corrected";
    const unmappedEdits = this.queue.filter(isUnmapped);
    if (unmappedEdits.length)
      this.rejectedEdits.push({
        kind: "text corrected",
        reason: "",
        edits: unmappedEdits,
        blockingAddresses: [],
      });
    this.queue = this.queue.filter((edit) => !isUnmapped(edit));
    this.#load(content);
    this.#applyQueue();
  }

  async #send(edit: QueuedEdit): Promise<void> {
    const changes = edit.steps.map(({ level, id, seen, after }) => ({ level, id, seen, state: after }));
    let version: number;
    try {
      ({ version } = await this.request<EditResponse>(`edits/?basis=${this.content.basis}`, {
        id: edit.id,
        changes,
        made_on: edit.digest,
      } satisfies Edit));
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      return this.#handleSendError(edit, error);
    }
    this.#failureCount = 0;
    this.hasRecentResponse = true;
    this.queue = this.queue.filter((candidate) => candidate !== edit);
    this.outbox.remove(edit);
    // A resent edit that was applied earlier must not overwrite later changes.
    const isNewVersion = version > this.#version;
    this.#updateServerStates(
      edit.steps.map((step) =>
        isNewVersion ? { ...step, revision: edit.id, state: step.after } : this.#getServerState(step),
      ),
    );
    if (version === this.#version + 1) this.#version = version;
    else this.#needsPull = true;
  }

  #handleSendError(edit: QueuedEdit, error: RequestError): void {
    const { status, current, message } = error;
    if (status === 412) {
      this.#needsPull = true;
    } else if (status === 409) {
      this.#updateServerStates(current);
      const findStep = (stored: Address) =>
        edit.steps.find(({ level, id }) => level === stored.level && id === stored.id);
      // Only the revision differs, as after a replacement or an undone edit, so the edit can be retried.
      const isRevisionOnlyConflict = (stored: StoredState) =>
        findStep(stored) &&
        findStep(stored)!.seen !== stored.revision &&
        isSameState(findStep(stored)!.before, stored.state);
      if (current.length && current.every(isRevisionOnlyConflict))
        for (const stored of current) findStep(stored)!.seen = stored.revision;
      else
        this.#rejectEdit(edit, {
          kind: "conflict",
          reason: message,
          blockingAddresses: current.filter((stored) => !findStep(stored)),
        });
    } else if (
      status === 400 ||
      status === 413 ||
      (status === 500 && ++this.#failureCount >= MAX_SEND_ATTEMPTS)
    ) {
      this.#rejectEdit(edit, { kind: "refused", reason: message, blockingAddresses: [] });
    } else {
      throw error;
    }
  }

  #rejectEdit(firstEdit: QueuedEdit, rejectedEdit: Omit<RejectedEdit, "edits">): void {
    const { annotation } = this;
    const edits = [firstEdit];
    const isCreatedByRejected = (target: Address) =>
      edits.some(({ steps }) =>
        steps.some((step) => !step.before && annotation.getKey(step) === annotation.getKey(target)),
      );
    const hasDanglingPointer = (state: Markable) =>
      annotation.getPointerNames(state).some((name) => getTargets(state, name).some(isCreatedByRejected));
    for (const edit of this.queue.slice(this.queue.indexOf(firstEdit) + 1)) {
      const isDependent = edit.steps.some(
        ({ seen, after }) => edits.some(({ id }) => id === seen) || (after && hasDanglingPointer(after)),
      );
      if (isDependent) edits.push(edit);
    }
    this.#failureCount = 0;
    this.queue = this.queue.filter((edit) => !edits.includes(edit));
    this.rejectedEdits.push({ ...rejectedEdit, edits });
    this.#updateServerStates(edits.flatMap(({ steps }) => steps.map((step) => this.#getServerState(step))));
  }

  #load(content: EditorContent): void {
    this.content = content;
    this.finished = content.finished;
    this.#version = content.version;
    this.#serverStates = new Map();
    const states = content.changed.flatMap(({ state }) => state ?? []);
    this.annotation = new Annotation(new Text(content.tokens), content.scheme, [
      ...content.markables,
      ...states,
    ]);
    for (const stored of content.changed) {
      this.#serverStates.set(this.annotation.getKey(stored), stored);
      this.annotation.put(stored, stored.state);
    }
  }

  #applyQueue(): void {
    for (const step of this.queue.flatMap(({ digest, steps }) =>
      digest === this.content.digest ? steps : [],
    )) {
      this.#getServerState(step);
      this.annotation.put(step, step.after);
    }
  }

  /**
   * Returns the server's state. Call it before the first local change, while the annotation still has that
   * state.
   */
  #getServerState({ level, id }: Address): StoredState {
    const key = this.annotation.getKey({ level, id });
    if (!this.#serverStates.has(key)) {
      const state = this.annotation.get(key) ?? null;
      this.#serverStates.set(key, { level, id, state, revision: state && this.content.revision });
    }
    return this.#serverStates.get(key)!;
  }

  /** Returns the state and revision that the markable will have once the queue is saved. */
  #getPendingState(address: Address): Pick<StoredState, "revision" | "state"> {
    for (let index = this.queue.length - 1; index >= 0; index--) {
      const edit = this.queue[index]!;
      const step = edit.steps.find(({ level, id }) => id === address.id && level === address.level);
      if (step && edit.digest === this.content.digest) return { revision: edit.id, state: step.after };
    }
    return this.#getServerState(address);
  }

  #updateServerStates(states: StoredState[]): void {
    for (const stored of states) {
      this.#serverStates.set(this.annotation.getKey(stored), stored);
      const { state } = this.#getPendingState(stored);
      if (!isSameState(state, this.annotation.getByAddress(stored) ?? null))
        this.annotation.put(stored, state);
    }
  }
}
