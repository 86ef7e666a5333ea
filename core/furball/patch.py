"""JSON Merge Patch (RFC 7386) between views, which hold no nulls."""

from typing import Any

Document = dict[str, Any]


def make_patch(old: Document, new: Document) -> Document:
    """Return the smallest patch that turns `old` into `new`."""
    patch, kept = {}, len(new)
    for key, value in new.items():
        before = old.get(key)
        if before is value or before == value:  # views share most of their parts
            continue
        if before is None:
            kept -= 1
        patch[key] = make_patch(before, value) if type(value) is dict and type(before) is dict else value
    if kept < len(old):
        patch |= dict.fromkeys(sorted(old.keys() - new.keys()))
    return patch


def apply_patch(old: Document, patch: Document) -> Document:
    """Return the patched document. `old` is not changed, and shares its unchanged parts with it."""
    new = dict(old)
    for key, value in patch.items():
        if value is None:
            new.pop(key, None)
        elif isinstance(value, dict):
            before = old.get(key)
            new[key] = apply_patch(before if isinstance(before, dict) else {}, value)
        else:
            new[key] = value
    return new
