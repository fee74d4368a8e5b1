"""Formatting a number as its cell shows it, for the formats in Excel's own menus."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from typing import NamedTuple

# A currency with its locale, quoted text, an escaped character, or what only colours and aligns.
LITERAL = r'\[\$([^]-]*+)[^]]*\]|"([^"]*)"|\\(.)|\[[A-Za-z]+\d*\]|[_*].'
AFFIX = rf"(?:{LITERAL}|[^]0-9#?@\"\\_*[])*"
FORMAT = re.compile(
    rf"(?P<before>{AFFIX})(?P<whole>[#0,]*[#0])(?:\.(?P<places>[#0]+))?(?P<after>{AFFIX})"
)
EXACT = Context(prec=800, rounding=ROUND_HALF_UP)


class FormattedNumber(NamedTuple):
    """A number as text."""

    text: str
    doubt: str | None = None  # how this may differ from what the user meant


def format_number(number: float, number_format: str) -> FormattedNumber:
    """Format a number with an Excel number format, and note any rounding or lack of support."""
    # Excel keeps 15 significant digits.
    value = Decimal(str(number) if isinstance(number, int) else f"{number:.15g}")
    plain = f"{value:f}"
    if number_format.lower() in ("general", "@") or not value.is_finite():
        return FormattedNumber(plain)
    sections = number_format.split(";")
    has_own_sign = value < 0 and len(sections) > 1
    if not (parts := _parse_section(sections[1 if has_own_sign else 0])):
        return FormattedNumber(plain, f"has the format {number_format}, which is not supported")
    before, whole, places, after, is_percent = parts
    magnitude = abs(value) * (100 if is_percent else 1)
    rounded = magnitude.quantize(Decimal(10) ** -len(places), context=EXACT)
    digits, _, fraction = f"{rounded:f}".partition(".")
    digits = f"{int(digits):,}" if "," in whole else digits.zfill(whole.count("0"))
    fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
    # Red alone may mark a loss, and text has no colour.
    sign = "-" if value < 0 and not (has_own_sign and re.search("[-(]", before + after)) else ""
    point = "." if fraction else ""
    text = f"{sign}{before}{digits}{point}{fraction}{after}".strip()
    return FormattedNumber(
        text, None if rounded == magnitude else f"holds {plain} and shows it rounded"
    )


@cache
def _parse_section(section: str) -> tuple[str, str, str, str, bool] | None:
    """Parse one section of a number format, or return None if it is not supported.

    The parts are the text before, the patterns of the whole and decimal digits, the text after, and
    whether it is a percentage.
    """
    if not (match := FORMAT.fullmatch(section)):
        return None
    unquoted = re.sub(LITERAL, "", match["before"] + match["after"])
    if re.search("[,./eE]", unquoted):  # scaling, fractions and exponents
        return None
    before, after = (
        re.sub(LITERAL, lambda literal: "".join(literal.groups("")), match[side])
        for side in ("before", "after")
    )
    return before, match["whole"], match["places"] or "", after, "%" in unquoted
