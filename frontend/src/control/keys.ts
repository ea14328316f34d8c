/**
 * Keyboard shortcuts. Letters use `KeyboardEvent.key`, digits use `KeyboardEvent.code`, and no command is on
 * a punctuation mark, so that the same keys work on German and French layouts.
 */
import * as actions from "./actions.ts";
import type { DialogName, Editor } from "./editor.ts";
import { endSearch, startSearch, stepSearch, acceptResult } from "./search.ts";
import { openComment } from "./textEdit.ts";
import type { Markable } from "../model/wire.ts";

export type KeyPress = Pick<KeyboardEvent, "key" | "code"> &
  Partial<Pick<KeyboardEvent, "shiftKey" | "ctrlKey" | "metaKey" | "altKey" | "repeat">>;

interface Command {
  keys: string[];
  /** Shown in the help. A command without one shares the description of the preceding command. */
  description?: string;
  keyLabel?: string;
  run?: (editor: Editor) => void;
}

const createStepCommand = (list: "pronouns" | "mentions", direction: 1 | -1) => (editor: Editor) => {
  const next: Markable | undefined = editor.findNeighbour(editor.annotation[list], direction);
  editor.select(next ?? editor.selected);
};
const createDialogCommand = (dialog: DialogName) => (editor: Editor) => void (editor.dialog = dialog);
/** An arrow key moves the edge in its screen direction, also in right-to-left text. */
const createEdgeCommand = (side: "start" | "end", screenDirection: 1 | -1) => (editor: Editor) =>
  actions.moveEdge(
    editor,
    side,
    editor.sync.content.rightToLeft ? (-screenDirection as 1 | -1) : screenDirection,
  );

export const COMMANDS: Record<string, Command[]> = {
  Move: [
    {
      keys: ["ArrowRight"],
      keyLabel: "← →",
      description: "Previous or next pronoun",
      run: createStepCommand("pronouns", 1),
    },
    { keys: ["ArrowLeft"], run: createStepCommand("pronouns", -1) },
    {
      keys: ["ArrowDown"],
      keyLabel: "↑ ↓",
      description: "Previous or next pronoun still to do",
      run: (editor) => editor.selectUnfinished(1),
    },
    { keys: ["ArrowUp"], run: (editor) => editor.selectUnfinished(-1) },
    {
      keys: ["Shift+ArrowDown"],
      keyLabel: "Shift+↑ Shift+↓",
      description: "Previous or next markable of any kind",
      run: createStepCommand("mentions", 1),
    },
    { keys: ["Shift+ArrowUp"], run: createStepCommand("mentions", -1) },
    { keys: ["Ctrl+F"], description: "Find in the text", run: (editor) => startSearch(editor, "text") },
  ],
  Label: [
    { keys: [], keyLabel: "A…Z", description: "Set the value that shows this key" },
    { keys: ["Enter"], description: "Accept the suggestions, and move on", run: actions.acceptSuggestions },
    { keys: ["X", "Delete"], description: "Not a pronoun: delete the markable", run: actions.deleteSelected },
    {
      keys: ["Backspace"],
      description: "Take away the link, then the function",
      run: actions.clearLinkOrFunction,
    },
    { keys: ["Q"], description: "Flag as not sure", run: actions.toggleUnsure },
    { keys: ["Shift+C"], description: "Comment", run: openComment },
  ],
  Link: [
    { keys: [], keyLabel: "1…9", description: "Link the candidate with this digit" },
    { keys: [], keyLabel: "Shift+1…9", description: "Add or remove a part of a split reference" },
    { keys: ["Space"], description: "Same antecedent as the last such pronoun", run: actions.copyLastLink },
    {
      keys: ["0"],
      description: "Search for another antecedent: type, then Enter or a digit",
      run: (editor) => startSearch(editor, "antecedent"),
    },
    {
      keys: ["W"],
      keyLabel: "W Shift+W",
      description: "Widen or narrow the antecedent, or the selected NP",
      run: (editor) => actions.cycleSpan(editor, 1),
    },
    { keys: ["Shift+W"], run: (editor) => actions.cycleSpan(editor, -1) },
    {
      keys: ["Shift+ArrowRight"],
      keyLabel: "Shift+← Shift+→",
      description: "Move its end by a word",
      run: createEdgeCommand("end", 1),
    },
    { keys: ["Shift+ArrowLeft"], run: createEdgeCommand("end", -1) },
    {
      keys: ["Ctrl+Shift+ArrowRight"],
      keyLabel: "Ctrl+Shift+← Ctrl+Shift+→",
      description: "Move its start by a word",
      run: createEdgeCommand("start", 1),
    },
    { keys: ["Ctrl+Shift+ArrowLeft"], run: createEdgeCommand("start", -1) },
    {
      keys: ["Shift+End"],
      keyLabel: "Shift+Home Shift+End",
      description: "Stretch it to the next punctuation mark",
      run: (editor) => actions.moveEdge(editor, "end", 1, "clause"),
    },
    { keys: ["Shift+Home"], run: (editor) => actions.moveEdge(editor, "start", -1, "clause") },
  ],
  Document: [
    { keys: ["Ctrl+Z"], description: "Undo", run: (editor) => editor.undo() },
    { keys: ["Ctrl+Shift+Z", "Ctrl+Y"], description: "Redo", run: (editor) => editor.redo() },
    {
      keys: ["Shift+T"],
      description: "Show or hide the translation",
      run: (editor) => void (editor.showsTranslation = !editor.showsTranslation),
    },
    { keys: ["Shift+L"], description: "List the chains", run: createDialogCommand("chains") },
    { keys: ["Shift+H"], description: "History", run: createDialogCommand("history") },
    { keys: ["Shift+F"], description: "See what is left, and finish", run: createDialogCommand("finish") },
    { keys: ["?"], description: "These keys, and the guidelines", run: createDialogCommand("help") },
  ],
};

const COMMANDS_BY_KEY = new Map(
  Object.values(COMMANDS)
    .flat()
    .flatMap((command) => command.keys.map((key) => [key, command])),
);

function getDigit({ key, code }: KeyPress): number | undefined {
  const digit = /^Digit(\d)$/.exec(code)?.[1] ?? /^\d$/.exec(key)?.[0];
  return digit === undefined ? undefined : Number(digit);
}

/**
 * The punctuation that the Greek, Hebrew, Arabic and Persian layouts have on letter keys, by
 * `KeyboardEvent.code`.
 */
const NON_LATIN_PUNCTUATION: Record<string, string> = {
  KeyQ: ";:/",
  KeyW: "'",
  KeyC: "{}",
  KeyF: "[]",
  KeyL: "/«»",
};

/** Returns the name of `press` in the notation of COMMANDS. */
function getKeyName(press: KeyPress): string {
  const { key, code } = press;
  if (key === "?" || key === "؟") return "?";
  // A non-Latin layout has no Latin letters, so its keys are identified by `code`.
  const isNonLatin = key.charCodeAt(0) >= 256 || NON_LATIN_PUNCTUATION[code]?.includes(key);
  const letter = isNonLatin ? /^Key([A-Z])$/.exec(code)?.[1] : undefined;
  const name = String(
    getDigit(press) ?? letter ?? (key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key),
  );
  return `${press.ctrlKey || press.metaKey ? "Ctrl+" : ""}${press.shiftKey ? "Shift+" : ""}${name}`;
}

/** Runs the action for `press`, and returns whether there is one. */
export function handleKeyPress(editor: Editor, press: KeyPress): boolean {
  if (press.altKey || press.key === "Shift") return false;
  const name = getKeyName(press);
  const action = editor.search ? getSearchAction(editor, name, press) : getDefaultAction(editor, name, press);
  if (!action) return false;
  // Auto-repeat would label several pronouns before the user sees them.
  if (press.repeat && !/Arrow|Ctrl/.test(name)) return true;
  editor.notice = "";
  const { keyPrefix } = editor;
  action(editor);
  if (editor.keyPrefix === keyPrefix) editor.keyPrefix = "";
  return true;
}

type KeyAction = ((editor: Editor) => void) | undefined;

function getSearchAction(editor: Editor, name: string, press: KeyPress): KeyAction {
  const { kind, query, activeIndex } = editor.search!;
  const part = Boolean(press.shiftKey);
  if (name === "Escape") return endSearch;
  if (name === "ArrowDown" || name === "ArrowUp")
    return () => stepSearch(editor, name === "ArrowDown" ? 1 : -1);
  if (kind === "text") {
    if (name === "Ctrl+Enter") return () => acceptResult(editor, activeIndex);
    if (name === "Ctrl+F") return () => {};
    return press.key === "Enter" ? () => stepSearch(editor, part ? -1 : 1) : undefined;
  }
  if (press.key === "Enter") return () => acceptResult(editor, activeIndex, { part });
  // French has letters on its digit keys, and a leading space lets a number be searched for.
  const digit = /\p{L}/u.test(press.key) || query.startsWith(" ") ? undefined : getDigit(press);
  return digit && !name.startsWith("Ctrl") ? () => acceptResult(editor, digit - 1, { part }) : undefined;
}

function getDefaultAction(editor: Editor, name: string, press: KeyPress): KeyAction {
  if (name === "Escape")
    return () => void (editor.selectedRange = editor.pickerPosition = editor.previewSpan = null);
  const digit = name.startsWith("Ctrl") ? undefined : getDigit(press);
  const adjudicationAction = editor.adjudication?.getKeyAction(name, digit);
  if (adjudicationAction) return adjudicationAction;
  const rangeActions = actions.getRangeActions(editor);
  if (rangeActions.length && (digit || name === "Enter")) return () => rangeActions[(digit ?? 1) - 1]?.run();
  if (digit) {
    const markable = editor.candidates[digit - 1];
    return () =>
      markable &&
      actions.linkTo(editor, { markable, span: markable.span }, { part: Boolean(press.shiftKey) });
  }
  const command = COMMANDS_BY_KEY.get(digit === 0 ? "0" : name);
  if (command || !/^[A-Z]$/.test(name)) return command?.run;

  const typedKeys = editor.keyPrefix + name.toLowerCase();
  const matchingChoices = actions
    .getValueChoices(editor)
    .filter(({ value }) => value.key!.startsWith(typedKeys));
  const choice = matchingChoices.find(({ value }) => value.key === typedKeys);
  if (choice) return () => actions.setValue(editor, choice);
  if (matchingChoices.length) return () => void (editor.keyPrefix = typedKeys);
  return () => void (editor.notice = `${typedKeys.toUpperCase()} sets nothing here. ? shows the keys.`);
}
