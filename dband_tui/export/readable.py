"""Formats for people, rounded: plain text, Markdown and LaTeX."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from dband_tui.export.report import Mark, Report

_FLOATING_ROWS = 45  # a longer table runs off a LaTeX page
_GUESTS_ACROSS_A_PAGE = 11
# These are missing from LaTeX's default font encoding.
_NEEDS_T1 = re.compile(r"\\(guil|quote\w+base|textquotedbl\b|k\b|(?i:dh|dj|ng|th)\b)")
_KEYS = {
    Mark.PREDICTED: "values in italics are predictions",
    Mark.EDITED: "* marks a value that was typed in",
    Mark.SUSPECT: "# marks a suspect value",
}


@dataclass(frozen=True)
class _Laid:
    rows: list[list[str]]
    """The header first."""
    numeric: list[bool]

    def padded(self) -> list[list[str]]:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        sides = [">" if numeric else "<" for numeric in self.numeric]
        formats = [f"{side}{width}" for side, width in zip(sides, widths, strict=True)]
        return [list(map(format, row, formats)) for row in self.rows]


def as_text(report: Report, grid: bool) -> str:
    laid = _lay_out(report, grid, str, "~{}", brief=True)
    lines = ["  ".join(row).rstrip() for row in laid.padded()]
    keys = _KEYS | {Mark.PREDICTED: "~ marks a prediction"}
    return "\n".join([*lines, *(_keys(report, keys) if grid else [])]) + "\n"


def as_text_file(report: Report, grid: bool) -> str:
    """In a terminal, stderr tells the quantity."""
    return as_text(report, grid) + (f"# {report.quantity}\n" if report.quantity else "")


def as_markdown(report: Report, grid: bool) -> str:
    def escape(text: str) -> str:
        is_number = re.fullmatch(r"[-+.\de]+", text)
        return text if is_number else re.sub(r"[\\`*_{}\[\]<>#|~&$!]", r"\\\g<0>", text)

    laid = _lay_out(report, grid, escape, "*{}*", brief=False)
    header, *rows = laid.padded()
    rule = ["--:" if numeric else ":--" for numeric in laid.numeric]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    facts = [f"{name}: {text}".replace(">", "&gt;") for name, text in report.provenance.items()]
    title, caption = escape(report.title.strip()), escape(_caption(report, grid))
    return "\n".join([f"**{title}**", "", *lines, "", caption, "", "<!--", *facts, "-->", ""])


def as_latex(report: Report, grid: bool) -> str:
    laid = _lay_out(report, grid, _in_latex, r"\textit{{{}}}", brief=True)
    caption = _in_latex(f"{report.title.rstrip('.')}. {_caption(report, grid)}")
    lines = [f"% {name}: {text}" for name, text in report.provenance.items()]
    lines += _stand_ins(f"{report.title}{report.quantity}{report.fields}{report.rows}")
    across = _GUESTS_ACROSS_A_PAGE if grid else len(laid.numeric)
    for first in range(1, len(laid.numeric), across):
        wanted = [0, *range(first, min(first + across, len(laid.numeric)))]
        rows = [[row[column] for column in wanted] for row in laid.rows]
        lines += _latex_table(_Laid(rows, [laid.numeric[column] for column in wanted]), caption)
    return "\n".join([*lines, ""])


def _latex_table(laid: _Laid, caption: str) -> list[str]:
    # The braces keep a row that starts with [ or * from being an argument of the \\ above it.
    header, *rows = (rf"{{}}{' & '.join(row)} \\" for row in laid.rows)
    widths = [max(map(len, column)) for column in zip(*laid.rows, strict=True)]
    kinds = zip(laid.numeric, widths, strict=True)
    columns = "".join(
        "r" if numeric else "p{3cm}" if width > 24 else "l" for numeric, width in kinds
    )
    body = [r"\hline", header, r"\hline", *rows, r"\hline"]
    small = r"\footnotesize\setlength{\tabcolsep}{3pt}"
    if len(rows) > _FLOATING_ROWS:
        start = [
            r"% Needs \usepackage{longtable}",
            f"{{{small}",
            rf"\begin{{longtable}}{{{columns}}}",
        ]
        return [*start, rf"\caption{{{caption}}} \\", *body, r"\end{longtable}}"]
    start = [r"\begin{table}", rf"\centering{small}", rf"\caption{{{caption}}}"]
    return [*start, rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}", r"\end{table}"]


def _stand_ins(text: str) -> list[str]:
    """Beyond Latin and Greek, a character may need a package. Without it, a ? takes its place."""
    rare = " ".join(sorted({each for each in text if each > "ω"}))
    macros = set(re.findall(r"\\[A-Za-z]+", _in_latex(rare))) - {r"\ensuremath"}
    return [rf"\providecommand{{{macro}}}{{?}}" for macro in sorted(macros)]


def _in_latex(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    text = re.sub(r"^-(?=\d)", "−", text)
    latex = unicode_to_latex(text, unknown_char_policy=lambda _: "?", unknown_char_warning=False)
    return rf"{{\fontencoding{{T1}}\selectfont {latex}}}" if _NEEDS_T1.search(latex) else latex


def _caption(report: Report, grid: bool) -> str:
    sentences = [f"Values: {report.quantity}."] if report.quantity not in ("", "value") else []
    if grid:
        key = "; ".join([*_keys(report, _KEYS), "the others are DFT"])
        sentences.append(f"{key[0].upper()}{key[1:]}.")
    return " ".join(sentences)


def _keys(report: Report, keys: Mapping[Mark, str]) -> list[str]:
    return [keys[mark] for mark in report.grid.marks] if report.grid else []


def _lay_out(
    report: Report, grid: bool, escape: Callable[[str], str], prediction: str, *, brief: bool
) -> _Laid:
    if grid and (filled := report.grid):
        signs = {Mark.EDITED: "*", Mark.SUSPECT: "#"}
        rows = [["host", *filled.guests]]
        for host, cells in zip(filled.hosts, filled.rows, strict=True):
            rows.append([host])
            for value, mark in cells:
                text = escape(filled.scale.show(value)) + escape(signs.get(mark, ""))
                rows[-1].append(prediction.format(text) if mark == Mark.PREDICTED else text)
        return _Laid(rows, [False] + [True] * len(filled.guests))

    columns, numeric = [], []
    for index, column in enumerate(report.columns):
        heading = column.heading if brief and column.heading is not None else column.name
        if heading:
            values = [row[index] for row in report.rows]
            columns.append([escape(heading), *(escape(column.show(value)) for value in values)])
            numeric.append(not any(isinstance(value, str | bool) for value in values))
    return _Laid([list(row) for row in zip(*columns, strict=True)], numeric)
