"""Retinas, readings and explanations, as a notebook shows them. notebook.html lays them out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from marki.analysis.explanation import Explanation
from marki.common.arrays import Array

T = TypeVar("T")


def fragment(macro: str, shown: Any) -> str:
    """What one of the macros of notebook.html makes of a value."""
    from marki.views.figures import labelled_photo
    from marki.views.pages import render_page
    from marki.views.retinas import grey_panel, lamp_panel

    drawing = {draw.__name__: draw for draw in (grey_panel, lamp_panel, labelled_photo)}
    return render_page("notebook.html", macro=macro, shown=shown, **drawing)


class LitCells(np.ndarray[Any, np.dtype[np.bool_]]):
    """(row, column): the S-units that are closed. It is a plain array but for its display."""

    def __array_wrap__(self, array: Array, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def _repr_html_(self) -> str | None:
        is_retina = self.ndim == 2 and self.size and self.dtype == np.bool_
        return fragment("retina", np.asarray(self)) if is_retina else None


class ShownList(list[T]):
    """A plain list but for its display, which is by a macro of notebook.html."""

    def __init__(self, macro: str, items: Iterable[T] = ()) -> None:
        super().__init__(items)
        self._macro = macro

    def _repr_html_(self) -> str:
        return fragment(self._macro, self)


@dataclass(frozen=True, repr=False)
class NamedExplanation(Explanation):
    """An explanation that knows the names of the classes, and so can show itself."""

    classes: list[str]

    def __repr__(self) -> str:
        return f"<marki explanation of presentation {self.presentation:,}>"

    def _repr_html_(self) -> str:
        return fragment("explanation", self)
