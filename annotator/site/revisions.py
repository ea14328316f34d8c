"""Optimistic locking for forms that edit stored values."""

import hashlib
from collections.abc import Mapping
from typing import Any

import msgspec
from django import forms

# Stored values by the label that a conflict message gives them. msgspec must be able to encode each.
StoredValues = Mapping[str, object]


def compute_revision(stored_values: StoredValues) -> str:
    """Return one digest for each value, so that a conflict can name the values that changed."""
    return ".".join(map(_compute_digest, stored_values.items()))


def _compute_digest(labelled_value: tuple[str, object]) -> str:
    return hashlib.sha256(msgspec.json.encode(labelled_value, order="deterministic")).hexdigest()[:12]


def _format_value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    text = (
        ", ".join(map(str, value)) if isinstance(value, list | tuple) else str("" if value is None else value)
    )
    return f"“{text}”" if text else "empty"


class RevisionForm(forms.Form):
    """Carries the revision of `stored_values` in a hidden field. List it before `ModelForm` in the bases."""

    revision = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, stored_values: StoredValues | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if stored_values is not None:
            self.initial["revision"] = compute_revision(stored_values)

    def check_revision(self, stored_values: StoredValues) -> bool:
        """Return whether the valid form may be saved. Read `stored_values` under the lock that saving holds.

        On a conflict the form gets an error that shows the changed values, keeps its input, and takes the
        current revision, so that submitting it again replaces them. A request without a revision passes.
        """
        opened_revision, current_revision = self.cleaned_data["revision"], compute_revision(stored_values)
        if opened_revision in ("", current_revision):
            return True
        opened_digests = set(opened_revision.split("."))
        changes = [
            f"{label}: {_format_value(value)}"
            for label, value in stored_values.items()
            if _compute_digest((label, value)) not in opened_digests
        ]
        message = "Nothing was saved: this was changed after you opened the form."
        if changes:
            message += f" Now stored: {'; '.join(changes)}."
        self.add_error(None, f"{message} Your input is kept below; save again to replace the stored values.")
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data[self.add_prefix("revision")] = current_revision
        return False
