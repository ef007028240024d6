"""Rebuilding what an untrusted process calls its outputs, from an allow-list."""

from typing import Any

from psetkit.safehtml.markdown import render_markdown
from psetkit.safehtml.sanitise import IMAGE_URL, printable, sanitise

Output = dict[str, Any]
MAX_PIXELS = 10_000
MAX_HTML = 200_000  # characters, images apart


def safe_outputs(outputs: object) -> list[Output]:
    """Valid nbformat outputs that hold only text, images and sanitised HTML."""
    rebuilt = map(_rebuild, outputs) if isinstance(outputs, list) else ()
    return [output for output in rebuilt if output]


def safe_attachments(attachments: object) -> dict[str, str]:
    """The data URL of each pasted image, by its address in Markdown."""
    return {
        f"attachment:{name}": url
        for name, bundle in _mapping(attachments).items()
        for mime, content in _mapping(bundle).items()
        if (url := _image_url(mime, content))
    }


def _rebuild(output: object) -> Output | None:
    fields = _mapping(output)
    match fields.get("output_type"):
        case "stream":
            name = "stderr" if fields.get("name") == "stderr" else "stdout"
            return {"output_type": "stream", "name": name, "text": _text(fields.get("text"))}
        case "error":
            lines = fields.get("traceback")
            return {
                "output_type": "error",
                "ename": _text(fields.get("ename")),
                "evalue": _text(fields.get("evalue")),
                "traceback": [_text(line) for line in lines] if isinstance(lines, list) else [],
            }
        case "display_data" | "execute_result" as kind:
            data = _safe_data(_mapping(fields.get("data")))
            metadata = _mapping(fields.get("metadata"))
            sizes = {mime: size for mime in data if (size := _size(metadata.get(mime)))}
            count = {"execution_count": None} if kind == "execute_result" else {}
            return {"output_type": kind, "data": data, "metadata": sizes, **count} if data else None
    return None


def _safe_data(bundle: dict[str, object]) -> dict[str, str]:
    """The plain text, and the best of the richer forms."""
    plain = {"text/plain": text} if (text := _text(bundle.get("text/plain"))) else {}
    for mime in ("image/png", "image/jpeg"):
        if url := _image_url(mime, bundle.get(mime)):
            return plain | {mime: url.partition(",")[2]}
    if svg := _text(bundle.get("image/svg+xml")):  # always shown by <img>, where it is inert
        return plain | {"image/svg+xml": svg}
    html = _text(bundle.get("text/html"))
    html = sanitise(html, otherwise="") if len(IMAGE_URL.sub("", html)) <= MAX_HTML else ""
    if not html.strip() and (text := _text(bundle.get("text/markdown", bundle.get("text/latex")))):
        html = render_markdown(text)
    return plain | {"text/html": html} if html.strip() else plain


def _image_url(mime: str, content: object) -> str:
    url = f"data:{mime};base64,{''.join(_text(content).split())}"
    return url if IMAGE_URL.fullmatch(url) else ""


def _size(metadata: object) -> dict[str, int]:
    return {
        side: pixels
        for side in ("width", "height")
        if type(pixels := _mapping(metadata).get(side)) is int and 0 < pixels <= MAX_PIXELS
    }


def _mapping(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    return printable("".join(part for part in parts if isinstance(part, str)))
