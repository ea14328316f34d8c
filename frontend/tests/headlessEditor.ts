/** The whole editor without a page or a server, for tests and the actions benchmark. */
import { Editor } from "../src/control/editor.ts";
import { handleKeyPress } from "../src/control/keys.ts";
import type { RequestFunction } from "../src/saving/api.ts";
import { Outbox, type KeyValueStorage } from "../src/saving/outbox.ts";
import { SyncClient } from "../src/saving/sync.ts";
import type { EditorContent, EditorConfig } from "../src/model/wire.ts";

export type EditorFixture = Pick<EditorContent, "tokens" | "scheme" | "markables"> & Partial<EditorContent>;

const neverRespond: RequestFunction = () => new Promise(() => {});

export function buildContent(fixture: EditorFixture): EditorContent {
  const settings = { language: "en", rightToLeft: false, assisted: false, translated: false };
  return {
    basis: "first",
    version: 0,
    finished: false,
    changed: [],
    digest: "words",
    revision: "0",
    ...settings,
    ...fixture,
  };
}

export function createEditor(
  fixture: EditorFixture,
  request = neverRespond,
  storage?: KeyValueStorage,
): Editor {
  const sync = new SyncClient(buildContent(fixture), request, new Outbox(storage, "test"));
  const editor = new Editor(sync, { mayEdit: true, mayFinish: true } as EditorConfig);
  editor.selectInitial(null, null);
  return editor;
}

/** Presses `keys` on a US keyboard, as in "Shift+1 Enter p". */
export function pressKeys(editor: Editor, keys: string): void {
  for (const shortcut of keys.split(" ")) {
    const name = shortcut.split("+").at(-1)!;
    const code = /^\d$/.test(name) ? `Digit${name}` : name.length === 1 ? `Key${name.toUpperCase()}` : name;
    handleKeyPress(editor, {
      key: name === "Space" ? " " : name,
      code,
      shiftKey: shortcut.includes("Shift+"),
      ctrlKey: shortcut.includes("Ctrl+"),
    });
  }
}
