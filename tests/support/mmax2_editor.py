"""Edits a markable file as MMAX2 1.14 does. It shares no code with the product."""

from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr


class Mmax2Editor:
    """The level `coref` of one exported document. Pointers and sets are edited independently."""

    def __init__(self, mmax_path):
        self.path = mmax_path.parent / f"Markables/{mmax_path.stem}_coref_level.xml"
        self.markables = {
            element.get("id"): dict(element.attrib) for element in ElementTree.parse(self.path).getroot()
        }
        layout = ElementTree.parse(mmax_path.parent / "common_paths.xml")
        scheme_file = layout.find(".//level[@name='coref']").get("schemefile")
        self.attributes = list(ElementTree.parse(mmax_path.parent / "Schemes" / scheme_file).getroot())

    def set_values(self, markable_id, **values):
        self.markables[markable_id] |= values
        self.validate(markable_id)

    def create(self, span, **values):
        """The new id is the highest remaining number plus one, so it may be that of a deleted markable."""
        numbers = [int(existing_id.removeprefix("markable_")) for existing_id in self.markables]
        markable_id = f"markable_{max(numbers) + 1}"
        self.markables[markable_id] = {"id": markable_id, "span": span, "mmax_level": "coref"}
        self.set_values(markable_id, **values)
        return markable_id

    def delete(self, markable_id):
        self.remove_from_set(markable_id)
        del self.markables[markable_id]
        for markable in self.markables.values():
            if "antecedent" in markable:
                targets = [target for target in markable["antecedent"].split(";") if target != markable_id]
                markable["antecedent"] = ";".join(targets) or "empty"

    def get_set_members(self, markable_id):
        name = self.markables[markable_id].get("coref_class", "empty")
        return [
            member_id
            for member_id, markable in self.markables.items()
            if name != "empty" and markable.get("coref_class") == name
        ]

    def remove_from_set(self, markable_id):
        members = self.get_set_members(markable_id)
        for member_id in members if len(members) == 2 else [markable_id]:
            self.markables[member_id]["coref_class"] = "empty"

    def add_to_set(self, markable_id, member_id):
        self.remove_from_set(markable_id)
        if not self.get_set_members(member_id):
            numbers = [
                markable.get("coref_class", "empty").partition("_")[2] for markable in self.markables.values()
            ]
            self.markables[member_id]["coref_class"] = (
                f"set_{max(int(number or 0) for number in numbers) + 1}"
            )
        self.markables[markable_id]["coref_class"] = self.markables[member_id]["coref_class"]

    def validate(self, markable_id):
        """Write the default of each attribute that applies, and discard those that do not."""
        markable, by_id = (
            self.markables[markable_id],
            {attribute.get("id"): attribute for attribute in self.attributes},
        )
        dependent = {
            next_id
            for attribute in self.attributes
            for value in attribute
            for next_id in value.get("next", "").split(",")
        }
        pending, applicable = (
            [attribute for attribute in self.attributes if attribute.get("id") not in dependent],
            set(),
        )
        for attribute in pending:
            name = attribute.get("name").lower()
            applicable.add(name)
            if attribute.get("type").startswith("nominal"):
                markable[name] = markable.get(name, attribute[0].get("name")).lower()
                for value in attribute:
                    if value.get("name").lower() == markable[name]:
                        pending += [by_id[next_id] for next_id in value.get("next", "").split(",") if next_id]
            elif attribute.get("type").startswith("markable"):
                markable.setdefault(name, "empty")
        for name in {attribute.get("name").lower() for attribute in self.attributes} - applicable:
            markable.pop(name, None)

    def save(self):
        """Validates all markables, and writes them and their attributes in another order."""
        lines = []
        for markable_id in reversed(self.markables):
            self.validate(markable_id)
            values = sorted(self.markables[markable_id].items())
            lines.append(f"<markable {'  '.join(f'{name}={quoteattr(value)}' for name, value in values)} />")
        header = '<?xml version="1.0" encoding="UTF-8"?>\n<markables xmlns="www.eml.org/NameSpaces/coref">'
        self.path.write_text("\n".join([header, *lines, "</markables>"]), "utf-8")
