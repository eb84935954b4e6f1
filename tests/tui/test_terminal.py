import re
import signal
import sys
import termios

import psutil
import pytest

from tests.pty_app import ENTER, RIGHT, PtyApp


def colour_codes(output):
    return b";".join(re.findall(rb"\x1b\[([\d;]*)m", output))


@pytest.mark.parametrize("ending", ["q", "\x03", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_an_edit_survives_and_nothing_is_left_behind(ending):
    with PtyApp() as app:
        app.wait_for("RMSE")
        app.send(f"3{ENTER}-7.25{ENTER}T")  # with long work under way
        app.wait_for("value -7.25")
        children = psutil.Process(app.process.pid).children(recursive=True)
        if ending.startswith("SIG"):
            app.process.send_signal(getattr(signal, ending))
        else:
            app.send(ending)
        status = app.wait_for_exit()
        assert not children
        assert (status == 0) == (not ending.startswith("SIG"))
        if ending != "SIGKILL":
            assert termios.tcgetattr(app.slave) == app.modes_before
            for mode in (b"1049", b"1003"):  # the alternate screen, and the mouse
                assert app.output.rindex(b"?%bl" % mode) > app.output.rindex(b"?%bh" % mode)
            assert b"Traceback" not in app.output
    with PtyApp("--resume") as app:
        app.wait_for("value -7.25")


@pytest.mark.parametrize("controlling", [True, False])
def test_the_app_ends_when_its_terminal_goes_with_or_without_a_signal(controlling):
    with PtyApp(controlling=controlling) as app:
        app.wait_for("guest")
        app.hang_up()
        assert app.wait_for_exit() != 0


def test_legacy_mouse_bytes_do_no_harm():
    with PtyApp() as app:
        app.wait_for("RMSE")
        app.send(b"\x1b[MC\x9f\x25")
        app.send(RIGHT)
        app.wait_for("Co in Fe")
        assert "30 masked" in app.text


@pytest.mark.parametrize("term", ["xterm", "screen", "linux"])
def test_16_colours_are_used_as_such_with_both_colours_set(term):
    with PtyApp(TERM=term) as app:
        app.wait_for("RMSE")
        assert not re.search(rb"[34]8;[25];", colour_codes(app.output))
        marks = [c for y in range(5, 16) for c in app.screen.buffer[y].values() if c.data in "~!"]
        assert {(c.data, c.fg, c.bg) for c in marks} == {
            ("~", "black", "brown"),
            ("!", "brightwhite", "red"),
        }


def test_without_colour_errors_and_the_cursor_still_show():
    with PtyApp(NO_COLOR="1") as app:
        app.wait_for("RMSE")
        cells = [cell for row in app.screen.buffer.values() for cell in row.values()]
        assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}
        assert all(re.search(rf"\d{mark}", app.text) for mark in "·~!")
        assert app.screen.buffer[5][5].reverse
        app.send("m")
        app.wait_for("least squares")
        row = next(y for y, line in enumerate(app.screen.display) if "gradient" in line)
        assert app.screen.buffer[row][4].underscore


@pytest.mark.parametrize(
    "environment", [{"LANG": "C"}, {"LC_ALL": "en_US.ISO-8859-1"}, {"TERM": "linux"}]
)
def test_only_ascii_is_drawn_where_the_terminal_cannot_do_better(environment):
    with PtyApp(size=(130, 30), **environment) as app:
        app.wait_for("RMSE")
        app.send("3m")
        app.wait_for("least squares")
        assert app.output.isascii()


def test_a_dumb_terminal_is_sent_to_predict():
    with PtyApp(TERM="dumb") as app:
        assert app.wait_for_exit() == 2
        assert b"dband-tui predict" in app.output and b"\x1b" not in app.output


def test_resizing():
    with PtyApp() as app:
        app.wait_for("RMSE")
        app.resize(60, 18)
        app.wait_for("Too small")
        app.resize(140, 40)
        app.wait_for("predicted ↑")
        assert "Too small" not in app.text


def test_ctrl_c_stops_a_parallel_command_cleanly():
    with PtyApp("evaluate", "impurity", "--jobs", "2", "--repeats", "5000") as app:
        app.wait_for("evaluate [")
        workers = psutil.Process(app.process.pid).children(recursive=True)
        app.send("\x03")
        assert app.wait_for_exit() == 130
        assert b"Traceback" not in app.output
        assert workers and not psutil.wait_procs(workers, 10)[1]


def test_the_light_theme_can_be_set_at_the_start_and_switched():
    def is_light(_):
        return int(app.screen.buffer[3][40].bg, 16) > 0x808080

    with PtyApp(TEXTUAL_THEME="light", COLORTERM="truecolor") as app:
        app.wait_for("RMSE")
        assert is_light(app.text)
        app.send("b")
        app.wait_for(lambda text: not is_light(text))


def test_ctrl_c_quits_from_a_dialog():
    with PtyApp() as app:
        app.wait_for("RMSE")
        app.send("s")
        app.wait_for("Save the workspace")
        app.send("\x03")
        assert app.wait_for_exit() == 0


def test_a_dialog_over_long_work_sends_next_to_nothing():
    with PtyApp() as app:
        app.wait_for("RMSE")
        app.send("3")
        app.wait_for("Cross-validating")
        app.send("m")
        app.wait_for("least squares")
        before = len(app.output)
        app.settle(0.5)
        assert len(app.output) - before < 20_000  # one repaint at most


def test_a_piped_table_a_log_and_a_login_scripts_size_do_no_harm():
    script = f"printf 'host,Fe,Co\\nFe,1,2\\nCo,3,\\n' | {sys.executable} -m dband_tui - 2>log"
    with PtyApp(command=["sh", "-c", script], COLUMNS="40", LINES="10") as app:
        app.wait_for("on 3 cells")
        assert "q quit" in app.screen.display[-1]
        app.send("q")
        assert app.wait_for_exit() == 0
