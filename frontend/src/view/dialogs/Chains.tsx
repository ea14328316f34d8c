import { useMemo, useState } from "preact/hooks";
import { mergeChains, splitChain } from "../../changes/chains.ts";
import { getChains } from "../../model/links.ts";
import type { Markable } from "../../model/wire.ts";
import { createHandler, type EditorProps, SpanInContext, Modal, formatPlural } from "../components.tsx";

const PAGE_SIZE = 40;

function ChainMembers({
  editor,
  members,
  setExpandedKey,
}: EditorProps & { members: Markable[]; setExpandedKey: (key: string) => void }) {
  const createSplitHandler = (detached: Markable[]) =>
    createHandler(editor, () => {
      // A chain is keyed by its first mention, which may be the one that is detached.
      if (
        editor.applyChange((draft) => splitChain(draft, members, new Set(detached))) &&
        detached[0] === members[0]
      )
        setExpandedKey(editor.annotation.getKey(members[1]!));
    });
  return members.map((member, index) => (
    <div class="pick" key={member.id}>
      <button
        class="option"
        onClick={createHandler(editor, () => ((editor.dialog = null), editor.select(member)))}
      >
        <span class="words">
          <SpanInContext annotation={editor.annotation} span={member.span} />
        </span>
      </button>
      {!editor.readOnly && index > 0 && (
        <button
          class="small"
          title="This mention and those after it become a chain of their own"
          onClick={createSplitHandler(members.slice(index))}
        >
          Split here
        </button>
      )}
      {!editor.readOnly && (
        <button class="small" onClick={createSplitHandler([member])}>
          Take out
        </button>
      )}
    </div>
  ));
}

export function ChainsDialog({ editor }: EditorProps) {
  const { annotation, selected } = editor;
  const allChains = useMemo(() => getChains(annotation), [annotation.changeCount]);
  const getChainKey = (members: Markable[]) => annotation.getKey(members[0]!);
  const selectedChain = allChains.find((members) => selected && members.includes(selected));
  const [expandedKey, setExpandedKey] = useState(selectedChain ? getChainKey(selectedChain) : "");
  const [checkedKeys, setCheckedKeys] = useState<string[]>([]);
  const [filter, setFilter] = useState("");
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  const getChainText = (members: Markable[]) =>
    [...new Set(members.map(({ span }) => annotation.text.getSpanText(span)))].join(" · ");
  const checkedChains = allChains.filter((members) => checkedKeys.includes(getChainKey(members)));
  const filteredChains = [
    ...(selectedChain ? [selectedChain] : []),
    ...allChains.filter((members) => members !== selectedChain),
  ].filter(
    (members) =>
      !filter ||
      checkedChains.includes(members) ||
      getChainText(members).toLowerCase().includes(filter.toLowerCase()),
  );
  const merge = createHandler(editor, () => {
    editor.applyChange((draft) => mergeChains(draft, checkedChains));
    setCheckedKeys([]);
  });
  return (
    <Modal editor={editor} title={formatPlural(allChains.length, "chain")} wide>
      {editor.notice && (
        <p class="notice warning" role="alert">
          {editor.notice}
        </p>
      )}
      {!allChains.length && (
        <p class="empty">Link a pronoun to its antecedent, and their chain appears here.</p>
      )}
      {allChains.length > 0 && (
        <p class="row spread">
          <input
            aria-label="Filter the chains"
            placeholder="Filter by a word"
            value={filter}
            onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          />
          {!editor.readOnly && (
            <button disabled={checkedChains.length < 2} onClick={merge}>
              Merge the ticked chains
            </button>
          )}
        </p>
      )}
      {filteredChains.slice(0, visibleCount).map((members) => {
        const key = getChainKey(members);
        const toggleChecked = () =>
          setCheckedKeys(
            checkedKeys.includes(key)
              ? checkedKeys.filter((checkedKey) => checkedKey !== key)
              : [...checkedKeys, key],
          );
        return (
          <div class="chain-entry" key={key}>
            <div class="pick">
              {!editor.readOnly && (
                <input
                  type="checkbox"
                  aria-label={`Merge ${annotation.text.getSpanText(members[0]!.span)}`}
                  checked={checkedKeys.includes(key)}
                  onChange={toggleChecked}
                />
              )}
              <button
                class="option"
                aria-expanded={key === expandedKey}
                onClick={() => setExpandedKey(key === expandedKey ? "" : key)}
              >
                <span class="words" dir="auto">
                  {getChainText(members)}
                </span>
                <span class="aside">{formatPlural(members.length, "mention")}</span>
              </button>
            </div>
            {key === expandedKey && (
              <div class="members">
                <ChainMembers editor={editor} members={members} setExpandedKey={setExpandedKey} />
              </div>
            )}
          </div>
        );
      })}
      {filteredChains.length > visibleCount && (
        <button class="small" onClick={() => setVisibleCount(visibleCount * 4)}>
          Show more
        </button>
      )}
    </Modal>
  );
}
