"""The app in a real pseudo-terminal, for the tests and the benchmark."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import pyte

RIGHT, LEFT, DOWN, ENTER, ESCAPE = "\x1b[C", "\x1b[D", "\x1b[B", "\r", "\x1b"
_QUIET_SECONDS = 0.05


def _as_a_shell_would():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    # Tests that run in the background, or under nohup, inherit these as ignored.
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


class PtyApp:
    def __init__(self, *arguments, size=(80, 24), controlling=True, command=None, **environment):
        self.master, self.slave = pty.openpty()
        self.modes_before = termios.tcgetattr(self.slave)
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.resize(*size)
        unwanted = ("NO_COLOR", "COLUMNS", "LINES", "LC_ALL", "LC_CTYPE", "COLORTERM")
        inherited = {name: value for name, value in os.environ.items() if name not in unwanted}
        self.sent_at = time.perf_counter()
        self.process = subprocess.Popen(
            [*(command or [sys.executable, "-m", "dband_tui"]), *map(str, arguments)],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | environment,
            start_new_session=True,
            preexec_fn=_as_a_shell_would if controlling else None,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()
        os.close(self.slave)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def resize(self, width, height):
        self.screen.resize(height, width)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    def send(self, keys):
        self.sent_at = time.perf_counter()
        os.write(self.master, keys if isinstance(keys, bytes) else keys.encode())

    def wait_for(self, wanted, timeout=60):
        """Seconds from the last key to the bytes that put this text, or condition, on screen."""
        holds = wanted if callable(wanted) else lambda text: wanted in text
        deadline = time.monotonic() + timeout
        found = time.perf_counter() if holds(self.text) else None
        while found is None:
            assert time.monotonic() < deadline, f"never saw {wanted!r} in\n{self.text}"
            for arrived, chunk in self._read():
                self._feed(chunk)
                if found is None and holds(self.text):
                    found = arrived
        return found - self.sent_at

    def settle(self, quiet=0.3):
        """Read until nothing has come for a while."""
        while chunks := self._read(quiet):
            self._feed(b"".join(chunk for _, chunk in chunks))

    def wait_for_exit(self, timeout=20):
        deadline = time.monotonic() + timeout
        while self.process.poll() is None:
            assert time.monotonic() < deadline, "the app did not exit"
            if self.master is None:
                time.sleep(0.005)
            else:
                self.output += b"".join(chunk for _, chunk in self._read(0.005))
        self.output += b"".join(chunk for _, chunk in self._read(0)) if self.master else b""
        return self.process.returncode

    def _read(self, quiet=_QUIET_SECONDS):
        # The emulator is slow, so bytes are timed as they come and interpreted afterwards.
        chunks, until = [], time.monotonic() + 1
        while time.monotonic() < until and select.select([self.master], [], [], quiet)[0]:
            chunks.append((time.perf_counter(), os.read(self.master, 1 << 16)))
        return chunks

    def _feed(self, chunk):
        self.output += chunk
        self._stream.feed(chunk)
