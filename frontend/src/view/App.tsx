import { Toolbar, Banners } from "./Toolbar.tsx";
import { ChainsDialog } from "./dialogs/Chains.tsx";
import { CommentDialog } from "./dialogs/Comment.tsx";
import { FinishDialog } from "./dialogs/Finish.tsx";
import { HelpDialog } from "./dialogs/Help.tsx";
import { HistoryDialog } from "./dialogs/History.tsx";
import { RejectedEditsDialog } from "./dialogs/RejectedEdits.tsx";
import { Panel } from "./Panel.tsx";
import type { EditorProps } from "./components.tsx";
import { Reader } from "./Reader.tsx";

const DIALOGS = {
  help: HelpDialog,
  finish: FinishDialog,
  history: HistoryDialog,
  chains: ChainsDialog,
  rejectedEdits: RejectedEditsDialog,
  comment: CommentDialog,
};

/** A clicked button must not take the focus, or the next Enter or Space would press it again. */
function preventButtonFocus(event: MouseEvent): void {
  const button = (event.target as Element).closest("button");
  if (!button || button.closest("dialog")) return;
  event.preventDefault();
  // A free-text field is saved on blur.
  if (document.activeElement?.matches(".question.text input")) (document.activeElement as HTMLElement).blur();
}

export function App({ editor, showLanguage }: EditorProps & { showLanguage: (code: string) => void }) {
  const Dialog = editor.dialog && DIALOGS[editor.dialog];
  const notice = editor.keyPrefix ? `${editor.keyPrefix.toUpperCase()}…` : editor.notice;
  return (
    <div class="editor" onMouseDown={preventButtonFocus}>
      <Toolbar editor={editor} showLanguage={showLanguage} />
      <main>
        <div class="work">
          <Banners editor={editor} />
          <Reader editor={editor} />
          <div class="toast" role="status">
            {notice && <p>{notice}</p>}
          </div>
        </div>
        <Panel editor={editor} />
      </main>
      {Dialog && <Dialog editor={editor} />}
    </div>
  );
}
