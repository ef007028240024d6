"""What a cell shows, gathered in nbformat's shapes and cut off at a limit."""

import base64
import io
import json
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

from psetkit.base.text import encodable

CUT_OFF = "\n[Further output was left out.]\n"


class Outputs:
    """The running cell's outputs."""

    def __init__(self, text_limit: int, size_limit: int) -> None:
        self._limits = text_limit, size_limit
        self.clear()

    def clear(self) -> None:
        """Drop what has been gathered, and start the limits afresh."""
        self._items: list[dict[str, Any]] = []
        self._text_left, self._size_left = self._limits

    def write(self, stream: str, text: str) -> None:
        """Add text to `stdout` or `stderr`."""
        if self._text_left < 0 or not text:
            return
        if not self._items or self._items[-1].get("name") != stream:
            self._items.append({"output_type": "stream", "name": stream, "text": []})
        self._items[-1]["text"].append(self._within_limit(text))

    def show(self, kind: str, data: dict[str, Any], metadata: object) -> None:
        """Add a plot, a table or a last value, by its MIME types."""
        bundle = {
            mime: base64.b64encode(content).decode() if isinstance(content, bytes) else content
            for mime, content in data.items()
        }
        if isinstance(bundle.get("text/plain"), str):
            bundle["text/plain"] = self._within_limit(bundle["text/plain"])
        output: dict[str, Any] = {"output_type": kind, "data": bundle, "metadata": metadata or {}}
        if kind == "execute_result":
            output["execution_count"] = None
        text = encodable(json.dumps(output, default=str, ensure_ascii=False))
        self._size_left -= len(text)
        if self._size_left >= 0:
            self._items.append(json.loads(text))
        else:
            self.write("stdout", CUT_OFF)
            self._text_left = -1

    def fail(self, name: str, text: str, lines: list[str]) -> None:
        """Add an error with its traceback."""
        self._items.append(error_output(name, text, lines))

    def take(self) -> list[dict[str, Any]]:
        """The outputs so far, which are then cleared."""
        items = [
            item | {"text": "".join(item["text"])} if item["output_type"] == "stream" else item
            for item in self._items
        ]
        self.clear()
        return items

    def _within_limit(self, text: str) -> str:
        kept = encodable(text[: max(self._text_left, 0)])
        self._text_left -= len(text)
        return kept + CUT_OFF if self._text_left < 0 else kept


def error_output(name: str, text: str, lines: list[str]) -> dict[str, Any]:
    """An error in nbformat's shape, cut to a size that can be read."""
    return {
        "output_type": "error",
        "ename": encodable(name[:100]),
        "evalue": encodable(text[:1000]),
        "traceback": [encodable(line[:1000].rstrip()) for line in lines[-40:]],
    }


class Stream(io.TextIOBase):
    """`sys.stdout` or `sys.stderr`. Bytes written to the descriptor itself are dropped."""

    encoding = "utf-8"

    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name = name
        self._outputs = outputs

    def write(self, text: str) -> int:
        """Add text to the running cell's outputs."""
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._outputs.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        """Always."""
        return True

    def fileno(self) -> int:
        """The descriptor that subprocesses expect."""
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need the stream."""


class Publisher(DisplayPublisher):
    """Where `display()` sends what it shows."""

    def publish(self, data: Any, metadata: Any = None, *args: Any, **options: Any) -> None:
        """Add to the running cell's outputs."""
        self.shell.outputs.show("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        """Drop the running cell's outputs."""
        self.shell.outputs.clear()


class ResultHook(DisplayHook):
    """Where a cell's last value goes."""

    shell: Any

    def write_output_prompt(self) -> None:
        """A notebook has no `Out[n]:` in its text."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        """Add the value to the running cell's outputs."""
        self.shell.outputs.show("execute_result", format_dict, md_dict)

    def finish_displayhook(self) -> None:
        """End without the blank line that a terminal gets."""
        self._is_active = False
