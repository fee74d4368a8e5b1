"""Finding one text in another."""

import re

from burnish.core.text import normalize

SHORTEST_QUOTE = 20  # characters: labels and stock phrases recur by chance


def words_of(text: str) -> str:
    """Blind to case, punctuation, line wrapping, and line breaks escaped for JSON."""
    words = re.findall(r"\w+", normalize(re.sub(r"\\[nrt]", " ", text)))
    return f" {' '.join(words)} "


def is_quotable(words: str) -> bool:
    return len(words) - 2 >= SHORTEST_QUOTE
