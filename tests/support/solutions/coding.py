"""Every coding task's solution. Saved under a task's module name, it passes that task."""

import re
from calendar import monthrange
from copy import deepcopy
from datetime import date, timedelta
from graphlib import TopologicalSorter
from itertools import zip_longest


def require(condition, message="bad argument"):
    if not condition:
        raise ValueError(message)


def parse_duration(text):
    units = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
    found = re.fullmatch(" *(-?) *" + "".join(rf"(?:(\d+){u} *)?" for u in units), text.lower())
    require(found and any(found.groups()[1:]))
    minus, *parts = found.groups("0")
    total = sum(int(n) * seconds for n, seconds in zip(parts, units.values(), strict=True))
    return -total if minus else total


def parse_pages(text, last):
    pages = []
    for part in text.split(",") if text.strip() else ["1-"]:
        found = re.fullmatch(r" *(\d*) *(?:(-) *(\d*) *)?", part)
        require(found and (found[1] or found[3]))
        start = int(found[1] or 1)
        end = int(found[3] or last) if found[2] else start
        require(1 <= start <= last and 1 <= end <= last)
        pages += range(start, end + 1) if start <= end else range(start, end - 1, -1)
    return list(dict.fromkeys(pages))


def parse_env(text):
    values = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and not line.startswith("#"):
            found = re.fullmatch(r"(?:export +)?([A-Za-z_]\w*) *=(.*)", line, re.ASCII)
            require(found, f"line {number}")
            quoted = re.fullmatch(r""" *(['"])(.*)\1""", found[2])
            values[found[1]] = quoted[2] if quoted else found[2].split(" #")[0].strip()
    return values


def split_cents(total, weights):
    require(any(weights) and min(weights) >= 0)
    if total < 0:
        return [-share for share in split_cents(-total, weights)]
    shares, rests = zip(*(divmod(total * w, sum(weights)) for w in weights), strict=True)
    lucky = sorted(range(len(weights)), key=lambda n: -rests[n])[: total - sum(shares)]
    return [share + (n in lucky) for n, share in enumerate(shares)]


def format_size(count):
    for power, unit in enumerate(["B", "KiB", "MiB", "GiB", "TiB"]):
        whole, tenth = divmod((abs(count) * 20 // 1024**power + 1) // 2, 10)
        if whole < 1024 or unit == "TiB":
            break
    return f"{'-' * (count < 0)}{whole}.{tenth}".removesuffix(".0") + f" {unit}"


def free_name(name, taken):
    taken = {other.casefold() for other in taken}
    parts = re.fullmatch(r"(.+?)(?: \((\d+)\))?(\.tar\.gz|\.[^.]*)?", name, re.IGNORECASE)
    number = int(parts[2] or 1)
    while name.casefold() in taken:
        number += 1
        name = f"{parts[1]} ({number}){parts[3] or ''}"
    return name


def fill(template, values):
    def replace(found):
        if found[1] is None:
            require(len(found[0]) == 2)
            return found[0][0]
        name, bar, fallback = found[1].partition("|")
        value = values
        for key in name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is None and not bar:
            raise KeyError(name)
        return fallback if value is None else str(value)

    return re.sub(r"\{\{|\}\}|\{([^{}]*)\}|[{}]", replace, template)


def align(rows):
    columns = []
    for column in zip_longest(*rows):
        kinds = {type(cell) for cell in column[1:] if cell is not None}
        pad = str.rjust if kinds and kinds <= {int, float} else str.ljust
        cells = ["" if cell is None else str(cell) for cell in column]
        columns.append([pad(cell, max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def add_workdays(start, count, holidays=(), weekend=(5, 6)):
    require(set(range(7)) - set(weekend))
    holidays, step = set(holidays), timedelta(-1 if count < 0 else 1)
    day = start if count else start - step
    for _ in range(abs(count) or 1):
        day += step
        while day in holidays or day.weekday() in weekend:
            day += step
    return day


def find_slots(busy, opens, closes, minimum=1):
    def minutes(time):
        return int(time[:2]) * 60 + int(time[3:])

    require(all(start <= end for start, end in busy))
    slots, free = [], opens
    for start, end in [*sorted(pair for pair in busy if pair[0] < pair[1]), (closes, closes)]:
        until = min(start, closes)
        if minutes(until) - minutes(free) >= max(minimum, 1):
            slots.append((free, until))
        free = max(free, end)
    return slots


def renewal_dates(start, count, months=1):
    require(count >= 0 and months >= 1)
    day = 31 if (start + timedelta(1)).day == 1 else start.day
    later = (divmod(start.year * 12 + start.month - 1 + months * (n + 1), 12) for n in range(count))
    return [date(y, m + 1, min(day, monthrange(y, m + 1)[1])) for y, m in later]


def overlay(base, patch):
    result = deepcopy(base) if isinstance(base, dict) else {}
    for key, value in deepcopy(patch).items():
        if key.endswith("+"):
            old = result.setdefault(key[:-1], [])
            if not (isinstance(old, list) and isinstance(value, list)):
                raise TypeError(key)
            old.extend(value)
        elif value is None:
            result.pop(key, None)
        else:
            result[key] = overlay(result.get(key), value) if isinstance(value, dict) else value
    return result


def stages(needs, done=()):
    jobs = set(needs).union(*needs.values()) - set(done)
    sorter = TopologicalSorter({job: jobs.intersection(needs.get(job, ())) for job in jobs})
    sorter.prepare()  # CycleError is a ValueError
    result = []
    while ready := sorter.get_ready():
        result.append(sorted(ready))
        sorter.done(*ready)
    return result


def batches(texts, max_bytes, max_count):
    def generate():
        batch = []
        for text in texts:
            size = len("\n".join([*batch, text]).encode())
            if batch and (len(batch) == max_count or size > max_bytes):
                yield batch
                batch = []
            batch.append(text)
        if batch:
            yield batch

    require(max_bytes >= 1 and max_count >= 1)
    return generate()


class Quota:
    def __init__(self, limit, window):
        self.limit, self.window, self.now, self.spent = limit, window, float("-inf"), {}

    def spend(self, key, now, cost=1):
        require(cost > 0)
        self.now = max(self.now, now)
        recent = [(at, n) for at, n in self.spent.get(key, []) if self.now - at < self.window]
        allowed = cost + sum(n for _, n in recent) <= self.limit
        if allowed:
            self.spent[key] = [*recent, (self.now, cost)]
        return allowed


class History:
    def __init__(self, state, limit=10):
        self.states, self.at, self.limit = [deepcopy(state)], 0, limit

    @property
    def current(self):
        return self.states[self.at]

    def record(self, state):
        if state != self.current:
            self.states = [*self.states[: self.at + 1], deepcopy(state)][-self.limit - 1 :]
            self.at = len(self.states) - 1

    def undo(self):
        self.at = max(self.at - 1, 0)
        return self.current

    def redo(self):
        self.at = min(self.at + 1, len(self.states) - 1)
        return self.current
