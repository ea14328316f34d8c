/**
 * Fetches what the first paint does not need: other tabs' edits, the translation, disputes and suggestions.
 */
import { Translation } from "../model/translation.ts";
import type { SuggestionsResponse, TranslationContent } from "../model/wire.ts";
import { Adjudication } from "./adjudication.ts";
import { Practice } from "./practice.ts";
import { RequestError } from "../saving/api.ts";
import type { Editor } from "./editor.ts";

const TICK_MS = 1000;
/** The polling interval while there is no transient error. */
const POLL_INTERVAL_TICKS = 4;

export class BackgroundPoller {
  readonly #editor: Editor;
  /** The language to show beside the text; the server picks one if it is null. */
  #requestedLanguage: string | null;
  #suggestionsContent: unknown = null;
  #disputesContent: unknown = null;
  #isFetching = false;
  #tickCount = 0;
  /** Ticks since the last successful save. */
  #ticksSinceResponse = 0;

  constructor(editor: Editor, requestedLanguage: string | null) {
    this.#editor = editor;
    this.#requestedLanguage = requestedLanguage;
  }

  start(): void {
    const { sync } = this.#editor;
    if (this.#editor.config.review === "practice") {
      const practice = (this.#editor.practice = new Practice(this.#editor));
      this.#editor.onSynced = () => void practice.refresh().catch(ignoreRequestError);
    }
    void sync.flush();
    void this.#fetchOptionalData();
    setInterval(() => {
      const isDue = ++this.#tickCount % POLL_INTERVAL_TICKS === 0;
      if (sync.hasRecentResponse) this.#ticksSinceResponse = 0;
      sync.hasRecentResponse = false;
      const isStale =
        ++this.#ticksSinceResponse % POLL_INTERVAL_TICKS === 0 ||
        sync.transientError === "offline" ||
        sync.transientError === "busy";
      if (document.hidden && !sync.queue.length) return;
      if (isStale) void sync.refresh().then(() => this.#fetchOptionalData());
      else if (isDue) void this.#fetchOptionalData();
    }, TICK_MS);
    for (const event of ["focus", "online"]) addEventListener(event, () => void sync.refresh());
  }

  showLanguage(language: string): void {
    this.#requestedLanguage = language;
    void this.#fetchTranslation(true).catch(ignoreRequestError);
  }

  async #fetchOptionalData(): Promise<void> {
    if (this.#isFetching || this.#editor.sync.transientError) return;
    this.#isFetching = true;
    await Promise.all(
      [this.#fetchDisputes(), this.#fetchTranslation(false), this.#fetchSuggestions()].map((promise) =>
        promise.catch(ignoreRequestError),
      ),
    );
    this.#isFetching = false;
  }

  async #fetchTranslation(forceReload: boolean): Promise<void> {
    const editor = this.#editor;
    const { content, request } = editor.sync;
    const knownState = forceReload ? undefined : editor.translation?.content.state;
    if (!content.translated || knownState === "ready") return;
    const requestedLanguage = this.#requestedLanguage;
    const query = new URLSearchParams({ language: requestedLanguage ?? "", unless: knownState ?? "" });
    const response = await request<TranslationContent | null>(`translation/?${query}`);
    if (!response || content !== editor.sync.content || requestedLanguage !== this.#requestedLanguage) return;
    editor.translation = new Translation(response);
    editor.onChange();
  }

  async #fetchDisputes(): Promise<void> {
    const editor = this.#editor;
    const { content } = editor.sync;
    if (editor.config.review !== "gold" || this.#disputesContent === content) return;
    const adjudication = new Adjudication(editor);
    await adjudication.load();
    const query = new URLSearchParams(location.search);
    const isUntouched = !editor.adjudication && !editor.canUndo && !query.has("markable");
    [editor.adjudication, this.#disputesContent] = [adjudication, content];
    if (isUntouched) adjudication.selectInitial(query.has("token") ? Number(query.get("token")) : null);
    editor.onChange();
  }

  async #fetchSuggestions(): Promise<void> {
    const editor = this.#editor;
    const { content, request } = editor.sync;
    if (!content.assisted || editor.readOnly || this.#suggestionsContent === content) return;
    const { pronouns } = await request<SuggestionsResponse>("suggestions/");
    this.#suggestionsContent = content;
    editor.suggestions = new Map(Object.entries(pronouns));
    editor.onChange();
  }
}

/** The editor works without the optional data, and retries at the next poll. */
function ignoreRequestError(error: unknown): void {
  if (!(error instanceof RequestError)) throw error;
}
