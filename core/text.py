"""Text in and out: decoding, hashing, clipping and safe writes."""

import gzip
import hashlib
import json
import re
import shlex
import subprocess
import sys
import unicodedata
import zlib
from pathlib import Path

from burnish.core.errors import BadInput

MOST_UNZIPPED = 2**30


def decode(data: bytes) -> str:
    """Unicode text with or without a byte-order mark, with every line ending as a newline."""
    return re.sub(r"\r\n?", "\n", data.decode(json.detect_encoding(data)))


def read_text(path: Path) -> str:
    try:
        data = _unzipped(path) if path.suffix.lower() == ".gz" else path.read_bytes()
        return decode(data)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"{path} is not a whole gzip file ({error}). Make it again.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(
            f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8."
        ) from None


def _unzipped(path: Path) -> bytes:
    with gzip.open(path) as file:
        if len(data := file.read(MOST_UNZIPPED + 1)) > MOST_UNZIPPED:
            raise BadInput(f"{path} unpacks to more than 1 GB. Use a sample of it.")
    return data


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(path.name + ".part")
    draft.write_bytes(text.encode())
    draft.replace(path)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def fold(text: str) -> str:
    """The form in which two texts count as the same: blind to case and to composed accents."""
    return unicodedata.normalize("NFC", text).casefold().strip()


def one_line(text: str, most: int = 100) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def clip(text: str, most: int) -> str:
    """Keep both ends of a long text."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]}\n[{len(text) - 2 * half} characters cut]\n{text[-half:]}"


def quoted(word: str) -> str:
    """As this platform's shell wants it."""
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount == 0 or amount >= 0.1 else f"${amount:.4f}"


def percent(score: float | None) -> str:
    return "unknown" if score is None else f"{score:.1%}"
