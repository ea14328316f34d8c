"""A row's id in JSON."""

from typing import Annotated

from msgspec import Meta

Id = Annotated[int, Meta(ge=1, lt=2**31)]
