"""A screen that shows a `Page`."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import ModalScreen

from dband_tui.tui.dialogs.question import Page
from dband_tui.tui.widgets.lines import Lines

_WIDEST, _TALLEST = 110, 34


class PageScreen(ModalScreen[None]):
    DEFAULT_CSS = """
    PageScreen, PageScreen:ansi { align: center middle; background: $background; }
    PageScreen VerticalScroll { height: auto; max-height: 100%; scrollbar-size-vertical: 1; }
    """
    BINDINGS = [("escape,q,question_mark,f,enter,space", "app.pop_screen")]

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._lines = Lines(lambda width, _: page.draw(width, self._room), id="page")

    @property
    def _room(self) -> int:
        return min(self.app.size.height, _TALLEST)

    def compose(self) -> ComposeResult:
        yield VerticalScroll(self._lines)

    def on_mount(self) -> None:
        self.on_resize()
        self.set_focus(self.query_one(VerticalScroll))

    def on_resize(self) -> None:
        width = min(self.app.size.width, _WIDEST)
        self.query_one(VerticalScroll).styles.width = width
        self._lines.styles.height = len(self._page.draw(width - 1, self._room))
