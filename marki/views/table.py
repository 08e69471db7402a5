"""A table of words and rounded figures, the same in the terminal, a page, a notebook and LaTeX."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from marki.views.pages import render_page

_LATEX = {sign: f"\\{sign}" for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "Ω": r"$\Omega$",
}


@dataclass(frozen=True, repr=False)
class Table:
    lines: list[list[str]]  # the headings first
    caption: str = ""
    names: int = 1  # columns at the left that name a row; the others hold figures

    @classmethod
    def of(cls, columns: Mapping[str, Iterable[str]], caption: str, names: int = 1) -> Self:
        return cls([list(columns), *map(list, zip(*columns.values(), strict=True))], caption, names)

    def __repr__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in self.lines)

    def _repr_html_(self) -> str:
        return render_page("sweep_notebook.html", table=self, conclusion=None, figure=None)

    def latex(self) -> str:
        """A table environment, for the booktabs package."""

        def line(*cells: str) -> str:
            return " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in cells)

        columns = "l" * self.names + "r" * (len(self.lines[0]) - self.names)
        return "\n".join(
            [
                *(r"\begin{table}", r"\centering\small", rf"\caption{{{line(self.caption)}}}"),
                *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule"),
                *(line(*self.lines[0]) + r" \\", r"\midrule"),
                *(line(*row) + r" \\" for row in self.lines[1:]),
                *(r"\bottomrule", r"\end{tabular}", r"\end{table}", ""),
            ]
        )
