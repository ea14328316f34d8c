import { COMMANDS } from "../../control/keys.ts";
import { type EditorProps, Example, Key, Modal } from "../components.tsx";

const MOUSE_ACTIONS = [
  ["Click", "Select a pronoun; link an NP while the pronoun is to do and has no link"],
  ["Shift+click", "Link any markable, or add it to a split reference"],
  ["Right click", "Pick among the markables on a word"],
  ["Drag, double click", "Mark words, or add them as a part of a markable"],
  ["Drag a bracket", "Resize"],
];

export function HelpDialog({ editor }: EditorProps) {
  const keyedAttributes = editor.annotation.rules.attributes.filter(({ values }) =>
    values?.some(({ key }) => key),
  );
  return (
    <Modal editor={editor} title="Keys and guidelines" wide>
      <div class="key-groups">
        {Object.entries(COMMANDS).map(([group, commands]) => (
          <section>
            <h3>{group}</h3>
            <dl>
              {commands
                .filter(({ description }) => description)
                .map(({ keys, keyLabel, description }) => (
                  <div>
                    <dt>
                      {(keyLabel?.split(" ") ?? keys).map((key) => (
                        <Key name={key} />
                      ))}
                    </dt>
                    <dd>{description}</dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
        <section>
          <h3>Mouse</h3>
          <dl>
            {MOUSE_ACTIONS.map(([gesture, description]) => (
              <div>
                <dt>{gesture}</dt>
                <dd>{description}</dd>
              </div>
            ))}
          </dl>
        </section>
      </div>
      <p class="hint">
        On a French keyboard, press the digit keys without Shift. On a Mac, ⌘ stands for Ctrl.
      </p>
      {keyedAttributes.map(({ label, values }) => (
        <section>
          <h3>{label}</h3>
          <dl class="guidelines">
            {values!
              .filter(({ key }) => key)
              .map(({ name, key, help, example }) => (
                <div>
                  <dt>
                    <Key name={key!.toUpperCase()} /> {name}
                  </dt>
                  <dd>
                    {help} {example && <Example text={example} />}
                  </dd>
                </div>
              ))}
          </dl>
        </section>
      ))}
    </Modal>
  );
}
