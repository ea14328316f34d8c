import { render } from "preact";
import { BackgroundPoller } from "./control/background.ts";
import { Editor } from "./control/editor.ts";
import { handleKeyPress } from "./control/keys.ts";
import { hasUnsavedText } from "./control/textEdit.ts";
import { fetchJson, createRequestFunction } from "./saving/api.ts";
import { Outbox } from "./saving/outbox.ts";
import { SyncClient } from "./saving/sync.ts";
import "./styles/layout.css";
import "./styles/text.css";
import "./styles/panel.css";
import "./styles/dialogs.css";
import { App } from "./view/App.tsx";
import { suppressDoubleClicks } from "./view/doubleClick.ts";
import { runAfterPaint } from "./view/components.tsx";
import type { EditorContent, EditorConfig } from "./model/wire.ts";

const HIDE_TRANSLATION_KEY = "parcor-hide-translation";
const TRANSLATION_LANGUAGE_KEY = "parcor-translation-language";

function getLocalStorage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

function addGlobalListeners(editor: Editor): void {
  suppressDoubleClicks(editor);
  addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (event.isComposing) return;
    if (event.key === "Enter" && target.matches(".question.text input")) return target.blur();
    const isTyping = target.matches("input:not(.search), textarea, select");
    const isActivatingControl = target.matches("button, a") && (event.key === "Enter" || event.key === " ");
    // Auto-repeat would activate whichever button is rendered in this position next.
    if (isActivatingControl && event.repeat) event.preventDefault();
    if (editor.dialog || isTyping || isActivatingControl) return;
    if (editor.search && event.key !== "Tab" && event.key !== "Shift")
      document.querySelector<HTMLElement>("input.search")?.focus();
    if (!handleKeyPress(editor, event)) return;
    event.preventDefault();
    editor.onChange();
  });
  // Native text selection is disabled, because dragging selects tokens.
  addEventListener("copy", (event) => {
    const span = editor.selectedRange ? [editor.selectedRange] : editor.selected?.span;
    if (!span || !getSelection()?.isCollapsed || document.activeElement?.matches("input, textarea")) return;
    event.clipboardData?.setData("text/plain", editor.annotation.text.getSpanText(span));
    event.preventDefault();
  });
  addEventListener("beforeunload", (event) => {
    const { outbox, queue, transientError } = editor.sync;
    // Stored edits are safe, but are not sent until this document is opened again. Signing in returns here.
    if (hasUnsavedText(editor) || !outbox.isDurable || (queue.length && transientError !== "signed out"))
      event.preventDefault();
  });
}

function startEditor(root: HTMLElement, config: EditorConfig, content: EditorContent): void {
  const storage = getLocalStorage();
  const savePreference = (name: string, value: string) => {
    try {
      if ((storage?.getItem(name) ?? "") !== value) storage?.setItem(name, value);
    } catch {
      // Only a preference is lost.
    }
  };
  const editor = new Editor(
    new SyncClient(content, createRequestFunction(config), new Outbox(storage, config.outbox)),
    config,
  );
  const poller = new BackgroundPoller(editor, storage?.getItem(TRANSLATION_LANGUAGE_KEY) ?? null);
  const showLanguage = (code: string) => {
    savePreference(TRANSLATION_LANGUAGE_KEY, code);
    poller.showLanguage(code);
  };
  const query = new URLSearchParams(location.search);
  const token = query.get("token") ?? "";
  editor.showsTranslation = !storage?.getItem(HIDE_TRANSLATION_KEY);
  editor.selectInitial(query.get("markable"), /^\d+$/.test(token) ? Number(token) : null);
  editor.onChange = () => {
    render(<App editor={editor} showLanguage={showLanguage} />, root);
    savePreference(HIDE_TRANSLATION_KEY, editor.showsTranslation ? "" : "yes");
  };
  root.replaceChildren();
  editor.onChange();
  addGlobalListeners(editor);
  performance.mark("editor-ready");
  // A tab that was opened in the background has no first paint to wait for.
  if (document.hidden) poller.start();
  else runAfterPaint(() => poller.start());
}

const root = document.getElementById("editor")!;
const config = JSON.parse(document.getElementById("page")!.textContent) as EditorConfig;
fetchJson<EditorContent>(`${config.url}content/`).then(
  (content) => startEditor(root, config, content),
  (error: Error) =>
    (root.firstElementChild!.textContent = `The document could not be loaded: ${error.message}. Reload the page to try again.`),
);
