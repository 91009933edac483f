"""Adds items to a dataset, and reads them."""

import base64
import dataclasses
import mimetypes
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._client import Client, route
from ._errors import ApiError
from ._setup import default_client
from ._values import items, to_json, well_formed

_PAGE = 1000


@dataclass(frozen=True)
class Item:
    """One case. It replaces the item that has its `id`, which by default is made from the input and the variables."""

    input: Any
    expected: Any = None
    id: str | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)
    metadata: Mapping[str, Any] = field(default_factory=dict)
    images: Sequence[Any] = ()
    split: str | None = None
    trace_id: str | None = None
    user_id: str | None = None
    tenant: str | None = None
    erasure_tags: Sequence[str] = field(default_factory=list, repr=False, compare=False)

    @property
    def all_variables(self) -> dict[str, Any]:
        """What the server fills a prompt in with: `variables`, `input`, and the fields of `input`."""
        return {**self.variables, "input": self.input, **(self.input if isinstance(self.input, Mapping) else {})}


@dataclass(frozen=True)
class Dataset:
    """One version. Iterating reads its items, a page at a time."""

    name: str
    version: int
    split: str | None
    _size: int = field(repr=False)
    _client: Client = field(repr=False)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Item]:
        query: dict[str, Any] = {"version": self.version, "split": self.split, "offset": 0, "limit": _PAGE}
        while True:
            page = self._client._ask("GET", route("datasets", self.name), params=query)
            for item in page["items"]:
                if item["is_withheld"]:
                    advice = f"an admin can run `tellwhy datasets share {self.name}`"
                    raise ApiError(f"this key may not read all items of {self.name}; for the role `app`, {advice}", 403)
                yield Item(**{each.name: item.get(each.name) for each in dataclasses.fields(Item)})
            if not page["more"]:
                return
            query["offset"] += len(page["items"])


def dataset(
    name: str, version: int | None = None, *, split: str | None = None, client: Client | None = None
) -> Dataset:
    """By default the latest version, which a later edit does not change."""
    client = client or default_client()
    found = client._ask("GET", route("datasets", name), params={"version": version, "split": split, "limit": 1})
    size = found["item_count"] if split is None else found["splits"].get(split, 0)
    return Dataset(found["name"], found["version"], split, size, client)


def add_items(
    name: str, items: Iterable[Item | Mapping[str, Any]], *, split: str | None = None, client: Client | None = None
) -> dict[str, Any]:
    """Adds all in one new `version`, or none, and makes the dataset if it is new. An image is a URL or a `Path`."""
    # As a file, which may be far larger than other requests.
    lines = "".join(well_formed(to_json(_row(item))) + "\n" for item in items)
    path = route("datasets", name, "file")
    return (client or default_client())._ask("POST", path, params={"split": split}, data=lines.encode())


def _row(item: Item | Mapping[str, Any]) -> dict[str, Any]:
    row = dict(vars(item) if isinstance(item, Item) else item)
    if row.get("images"):
        row["images"] = [_data_url(it) if isinstance(it, os.PathLike) else it for it in items(row["images"])]
    return row


def _data_url(path: os.PathLike[str]) -> str:
    return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(Path(path).read_bytes()).decode()}"
