"""Telling whether one text quotes another, whatever its case, punctuation and layout."""

import re

from burnish.core.text import normalize

MIN_QUOTE_LENGTH = 20  # characters: labels and stock phrases recur by chance


def normalized_words(text: str) -> str:
    """Return the text's words in lower case, with one space between them and at each end.

    So `words_of(a) in words_of(b)` matches whole words. It ignores case, punctuation, line
    wrapping, and line breaks escaped for JSON.
    """
    words = re.findall(r"\w+", normalize(re.sub(r"\\[nrt]", " ", text)))
    return f" {' '.join(words)} "


def is_quotable(words: str) -> bool:
    """Return whether these normalized words are too many to turn up in another text by chance."""
    return len(words) - 2 >= MIN_QUOTE_LENGTH
