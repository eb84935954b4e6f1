"""Drawing for the Linux console, and for locales that are not UTF-8."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_ASCII = {
    **dict.fromkeys("·…", "."),
    **dict.fromkeys("─▔▁−–—", "-"),
    **dict.fromkeys("│┃▊▎", "|"),
    **dict.fromkeys("╭╮╰╯┌┐└┘┤┬±", "+"),
    **dict.fromkeys("█▆▉▋▌▍▏", "#"),
    **dict(zip("●◆×→←↑↓━✓›•┊Å", "o@x><^v=+>*:A", strict=True)),
    **dict.fromkeys(map(chr, range(0x2800, 0x2900)), "."),
    **dict.fromkeys("▂▃▄▅▇", " "),
}


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else segment._replace(text=_in_ascii(segment.text))
            for segment in segments
        ]


def _in_ascii(text: str) -> str:
    return "".join(c if c.isascii() else _ASCII.get(c, "?") * cell_len(c) for c in text)
