"""What a user can state about their files."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from . import _native

Path: TypeAlias = str | os.PathLike[str]


class SampleLayout(TypedDict, total=False):
    """Each keyword means what the command's option of that name does."""

    columns: str | Sequence[str]
    ignore: str | Sequence[str]
    time_unit: Literal["s", "ms", "us", "ns"]
    rate: float
    bits: Literal["hex", "binary", "base64", "none"]


class Layout(SampleLayout, total=False):
    """The same for a whole corpus."""

    forgeries: str
    subjects: str
    rings: tuple[int, int] | Literal["none"]
    labels: Path


def native_layout(layout: Mapping[str, object]) -> _native.Layout:
    for unknown in layout.keys() - Layout.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    stated: dict[str, Any] = {k: v for k, v in layout.items() if v is not None}
    if not isinstance(stated.get("columns", ""), str):
        stated["columns"] = ",".join(stated["columns"])
    if isinstance(stated.get("ignore"), str):
        stated["ignore"] = stated["ignore"].split(",")
    if stated.get("rings") == "none":
        stated["rings"] = []
    return _native.Layout(**stated)
