"""The answers of marki see and marki classify, figure by figure."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from marki.api.classify import Reading
    from marki.api.see import Sight

T = TypeVar("T", "Reading", "Sight")


def each_figure(results: Sequence[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    """A page gives way to its figures, each named after its place."""
    for name, one in results:
        if one.page:
            places = (f"{name}, row {row}, figure {place}" for row, place in one.page.places)
            yield from zip(places, one.figures, strict=True)
        else:
            yield name, one


def documents(results: Sequence[tuple[str, T]], *keys: str) -> list[dict[str, Any]]:
    def fields(one: T) -> dict[str, Any]:
        values = {key: getattr(one, key) for key in keys}
        return values | {key: values[key].astype(int) for key in ("lit", "lamps") if key in keys}

    return [
        {"file": name, **fields(one), "figures": [{"box": f.box, **fields(f)} for f in one.figures]}
        for name, one in results
    ]
