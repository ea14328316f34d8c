import { useLayoutEffect, useRef } from "preact/hooks";
import type { DialogName, Editor } from "../control/editor.ts";
import { setFinished } from "../control/finish.ts";
import { endSearch, setQuery, startSearch, stepSearch, acceptResult } from "../control/search.ts";
import { createHandler, type EditorProps, formatCount, Key, formatPlural } from "./components.tsx";

/** Returns the save indicator's text and class. "Saved" means that the server has acknowledged every edit. */
function getSaveStatus({ sync, config }: Editor): [words: string, look: string] {
  const pendingEditCount = formatPlural(sync.queue.length, "edit");
  if (sync.rejectedEdits.length)
    return [`${formatPlural(sync.rejectedEdits.length, "edit")} not saved`, "error"];
  if (sync.queue.length && !sync.outbox.isDurable)
    return [`${pendingEditCount} only in this tab: keep it open`, "error"];
  if (sync.transientError) {
    const reason = sync.outageMessage
      ? "Server trouble"
      : { offline: "Offline", busy: "Server busy", "signed out": "Signed out", "no access": "No access" }[
          sync.transientError
        ];
    return [
      sync.queue.length
        ? `${reason}: ${pendingEditCount} kept in this browser`
        : `${reason}: all edits saved`,
      "note",
    ];
  }
  if (sync.queue.length) return ["Saving…", ""];
  return [config.mayEdit ? "Saved" : "Read-only", ""];
}

function FindBar({ editor }: EditorProps) {
  const search = editor.search!;
  const { query, results, activeIndex } = search;
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current!.focus(), [search]);
  return (
    <div class="strip" role="search">
      <input
        ref={input}
        class="search"
        dir="auto"
        aria-label="Find in the text"
        placeholder="Find in the text"
        value={query}
        onInput={createHandler(editor, (event: Event) =>
          setQuery(editor, (event.target as HTMLInputElement).value),
        )}
      />
      <span role="status">
        {query && (results.length ? `${activeIndex + 1} of ${formatCount(results.length)}` : "Not found")}
      </span>
      <button class="quiet" data-repeatable onClick={createHandler(editor, () => stepSearch(editor, -1))}>
        Previous <Key name="↑" />
      </button>
      <button class="quiet" data-repeatable onClick={createHandler(editor, () => stepSearch(editor, 1))}>
        Next <Key name="↓" />
      </button>
      <button class="quiet" onClick={createHandler(editor, () => acceptResult(editor, activeIndex))}>
        Select <Key name="Ctrl+Enter" />
      </button>
      <button class="quiet" onClick={createHandler(editor, () => endSearch(editor))}>
        Close <Key name="Esc" />
      </button>
    </div>
  );
}

/** A banner for each condition that prevents saving, with the action that resolves it. */
export function Banners({ editor }: EditorProps) {
  const { sync, config } = editor;
  const signInUrl = `${config.signInUrl}?next=${encodeURIComponent(location.pathname + location.search)}`;
  return (
    <>
      {sync.transientError === "signed out" && (
        <p class="strip warning" role="alert">
          You are no longer signed in as {config.user.name}. Your edits wait in this browser until you are.
          <a href={signInUrl} target={sync.outbox.isDurable ? undefined : "_blank"}>
            Sign in again
          </a>
        </p>
      )}
      {sync.transientError === "no access" && (
        <p class="strip warning" role="alert">
          This annotation is gone or closed to you. Ask your project lead; your edits wait in this browser.
        </p>
      )}
      {sync.transientError && sync.outageMessage && (
        <p class="strip warning" role="alert">
          Nothing can be saved just now: {sync.outageMessage}. You can work on. If it stays this way, tell
          your administrator.
        </p>
      )}
      {sync.rejectedEdits.length > 0 && (
        <p class="strip warning">
          Some edits need your decision.
          <button class="small" onClick={createHandler(editor, () => (editor.dialog = "rejectedEdits"))}>
            Review
          </button>
        </p>
      )}
      {config.reopenedWith && !sync.finished && (
        <p class="strip warning" dir="auto">
          Reopened by {config.reopenedWith}
        </p>
      )}
      {sync.finished && (
        <p class="strip success">
          This document is finished.
          {config.mayFinish && (
            <button class="small" onClick={() => void setFinished(editor, false)}>
              Reopen
            </button>
          )}
          <a href={config.backUrl}>{config.whose ? "Back to the text" : "My documents"}</a>
        </p>
      )}
      {editor.search?.kind === "text" && <FindBar editor={editor} />}
    </>
  );
}

const ALIGNMENT_STATUS_LABELS = {
  sentences: "aligning sentences…",
  running: "aligning words…",
  failed: "no word alignment",
  ready: "",
};

export function Toolbar({ editor, showLanguage }: EditorProps & { showLanguage: (code: string) => void }) {
  const { annotation, config, sync } = editor;
  const pronounCount = annotation.pronouns.length;
  const unfinishedCount = annotation.unfinished.size;
  const [saveStatus, className] = getSaveStatus(editor);
  const createDialogHandler = (dialog: DialogName) => createHandler(editor, () => (editor.dialog = dialog));
  const translation = editor.showsTranslation ? editor.translation?.content : undefined;
  return (
    <header class="bar">
      <a
        class="brand"
        href={config.backUrl}
        aria-label={config.whose ? "Back to the text" : "My documents"}
        title={config.whose ? "Back to the text" : "My documents"}
      />
      <h1>
        {config.title}
        {config.whose && <span class="muted"> · {config.whose}</span>}
      </h1>
      <span
        class="progress"
        title={`${pronounCount - unfinishedCount} of ${formatPlural(pronounCount, "pronoun")} complete`}
      >
        <progress
          value={pronounCount - unfinishedCount}
          max={pronounCount || 1}
          aria-label="Pronouns complete"
        />
        <span data-left>
          {formatCount(unfinishedCount)} of {formatCount(pronounCount)} left
        </span>
      </span>
      <span
        class={`saved ${className && `badge ${className}`}`}
        role={className ? "status" : undefined}
        data-saved
      >
        {saveStatus}
      </span>
      <nav aria-label="Editor">
        {translation && ALIGNMENT_STATUS_LABELS[translation.state] && (
          <span class="aligning">{ALIGNMENT_STATUS_LABELS[translation.state]}</span>
        )}
        {sync.content.translated && (
          <button
            class="quiet"
            title="Shift+T"
            aria-pressed={editor.showsTranslation}
            onClick={createHandler(editor, () => (editor.showsTranslation = !editor.showsTranslation))}
          >
            Translation
          </button>
        )}
        {translation && translation.languages.length > 1 && (
          <select
            aria-label="Language of the translation"
            value={translation.language}
            onChange={({ currentTarget }) => (showLanguage(currentTarget.value), currentTarget.blur())}
          >
            {translation.languages.map(({ code, name }) => (
              <option value={code}>{name}</option>
            ))}
          </select>
        )}
        <button
          class="quiet"
          title="Ctrl+Z"
          data-repeatable
          disabled={!editor.canUndo}
          onClick={createHandler(editor, () => editor.undo())}
        >
          Undo
        </button>
        <button
          class="quiet"
          title="Ctrl+Shift+Z"
          data-repeatable
          disabled={!editor.canRedo}
          onClick={createHandler(editor, () => editor.redo())}
        >
          Redo
        </button>
        <button
          class="quiet"
          title="Ctrl+F"
          onClick={createHandler(editor, () => startSearch(editor, "text"))}
        >
          Find
        </button>
        <button class="quiet" title="Shift+L" onClick={createDialogHandler("chains")}>
          Chains
        </button>
        <button class="quiet" title="Shift+H" onClick={createDialogHandler("history")}>
          History
        </button>
        <button class="quiet" aria-label="Light / dark" title="Light / dark" data-switch-theme>
          ◐
        </button>
        <a class="guidelines" href={config.guidelinesUrl} target="_blank">
          Guidelines
        </a>
        <button class="quiet" onClick={createDialogHandler("help")}>
          Keys <Key name="?" />
        </button>
        <button
          class={`small${unfinishedCount || editor.readOnly ? "" : " primary"}`}
          title="Shift+F"
          onClick={createDialogHandler("finish")}
        >
          {config.mayFinish && !sync.finished ? "Finish" : "Checks"}
        </button>
      </nav>
    </header>
  );
}
