"""The text of a CSV file. Its letters are never guessed."""

import re

from psetkit.base.errors import PsetError

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheets write as plain "CSV", depending on the computer's language.
LEGACY = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs", "mac-roman"),
)
MOST_OFFERED = 5


def decode(name: str, content: bytes, legacy_encoding: str | None) -> tuple[str, str]:
    """A file's text and encoding. `legacy_encoding` is used only if the file is not Unicode.

    A list of names is too short to tell one legacy encoding from another, so the user must say.
    """
    import chardet

    guesses = chardet.detect_all(
        content,
        ignore_threshold=True,
        include_encodings=(*UNICODE, *LEGACY),
        max_bytes=len(content) + 1,
        compat_names=False,
    )
    likely = [guess["encoding"].lower() for guess in guesses if guess["encoding"]]
    if not likely:
        raise PsetError(f"{name} is not a CSV file or a workbook. Save it as 'CSV UTF-8' or .xlsx.")
    encoding = likely[0] if likely[0] in UNICODE else legacy_encoding
    if not encoding:
        raise PsetError(_ask_for_encoding(name, content, likely))
    try:
        return content.decode(encoding), encoding
    except LookupError:
        raise PsetError(f"There is no encoding called {encoding!r}. Try one like cp1252.") from None
    except UnicodeError as error:
        raise PsetError(
            f"{name} is not all in {encoding} ({error}). Save it as 'CSV UTF-8' or .xlsx."
        ) from error


def _ask_for_encoding(name: str, content: bytes, likely: list[str]) -> str:
    """A message that shows how a few of the file's words read in each likely encoding."""
    words = dict.fromkeys(re.findall(rb'[^\s,;"]+', content))
    # Those with the most kinds of unusual letter tell the encodings apart best.
    sample = sorted((word for word in words if not word.isascii()), key=_unusual, reverse=True)[:4]
    readings: dict[str, str] = {}
    for encoding in likely:
        readings.setdefault(b" ".join(sample).decode(encoding, "replace")[:80], encoding)
    offers = [f"\n  --encoding {encoding}: {text!r}" for text, encoding in readings.items()]
    return (
        f"{name} is not in UTF-8, and its encoding cannot be told for sure. Save it as "
        f"'CSV UTF-8' or .xlsx, or add the option that reads rightly:"
        + "".join(offers[:MOST_OFFERED])
    )


def _unusual(word: bytes) -> int:
    return len({byte for byte in word if byte > 127})
