"""Write workbooks/ and tasks.jsonl. Answers come from the clean data, before it is roughened."""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path
from statistics import mean
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

Rows = Iterable[Sequence[Any]]

HERE = Path(__file__).parent
NAMES = ["Ada Brandt", "Bo Lindqvist", "Chidi Okafor", "Dana Reyes", "Eli Novak", "Mei Ling Tan"]
CONVENTIONS = (
    "Save the workbook under the same name, and leave its other cells as they are. Write values, "
    "not formulas: numbers as numbers, dates as dates, codes in capitals, emails in lower case and "
    "other text in Title Case. Dates typed with slashes are day first."
)
rng = random.Random(7)
tasks: list[dict[str, Any]] = []


def text(value: str) -> str:
    return rng.choice([value, value, value.upper(), value.lower(), f" {value}", f"{value}\xa0"])


def number(value: float | None) -> object:
    if value is None:
        return rng.choice(["n/a", "-"])
    return rng.choice([value, value, f"{value:,}", f" {value} "])


def money(value: float) -> object:
    if value < 0:
        return f"(${-value:,.2f})"
    return rng.choice([value, f"${value:,.2f}", f"{value:,.2f} USD"])


def day(value: date) -> object:
    return rng.choice([value, str(value), f"{value:%d/%m/%Y}", f"{value:%d %b %Y}"])


def padded(value: int) -> object:
    return rng.choice([value, f"{value:04}"])


def some_days(count: int) -> list[date]:
    return [date(2025, 1, 1) + timedelta(offset) for offset in rng.sample(range(120), count)]


def some_amount() -> float:
    return rng.randrange(2_000, 300_000) / 100


def totals(pairs: Rows) -> dict[Any, float]:
    sums: dict[Any, float] = {}
    for key, value in pairs:
        sums[key] = sums.get(key, 0) + value
    return dict(sorted(sums.items()))


class Book:
    """A workbook, and the tasks that are set on it."""

    def __init__(self, name: str) -> None:
        self.path = Path("workbooks", f"{name}.xlsx")
        self.book = Workbook()
        self.book.remove(self.book.worksheets[0])
        self.layouts: dict[str, tuple[list[str], list[int]]] = {}

    def table(self, name: str, columns: dict[str, Callable[[Any], Any]], rows: Rows) -> None:
        """Add a sheet, passing each value through its column's kind of mess."""
        sheet = self.book.create_sheet(name)
        for banner in [[f"{name}, 2025"], ["Exported by the office"], []][: rng.randrange(4)]:
            sheet.append(banner)
        sheet.append(list(columns))
        lines = [sheet.max_row]
        for row in rows:
            if rng.random() < 0.07:
                sheet.append([])
            sheet.append([mess(value) for mess, value in zip(columns.values(), row, strict=True)])
            lines.append(sheet.max_row)
        last = get_column_letter(len(columns))
        if list(columns)[-1] in ("Amount", "Hours", "Quantity"):
            total = f"=SUM({last}{lines[1]}:{last}{lines[-1]})"
            sheet.append({"A": "Total", last: total})
        for cell in sheet[lines[0]]:
            cell.font = Font(bold=True)
            sheet.column_dimensions[cell.column_letter].width = 22
        self.layouts[name] = list(columns), lines
        self.book.save(HERE / self.path)

    def ask_sheet(self, category: str, name: str, header: str, request: str, rows: Rows) -> None:
        cells = {
            f"{get_column_letter(column)}{line}": value
            for line, row in enumerate([header.split(", "), *rows], 1)
            for column, value in enumerate(row, 1)
        }
        request = f"add a sheet called {name}, with the headers {header} from A1. {request}"
        self.ask(category, name, request, name, cells)

    def ask_column(
        self, category: str, sheet: str, heading: str, request: str, values: Iterable[Any]
    ) -> None:
        header, lines = self.layouts[sheet]
        if heading in header:
            letter = get_column_letter(header.index(heading) + 1)
            action = f"clean the {heading} column of {sheet} in place"
        else:
            letter = get_column_letter(len(header) + 1)
            action = f"add a column headed {heading} at the right of the {sheet} table"
        cells = {f"{letter}{n}": value for n, value in zip(lines, [heading, *values], strict=True)}
        self.ask(category, heading, f"{action}, on the data rows only. {request}", sheet, cells)

    def ask(self, category: str, name: str, request: str, sheet: str, cells: object) -> None:
        task = {
            "id": f"{self.path.stem}-{name.lower().replace(' ', '-')}",
            "category": category,
            "input": f"In {self.path.name}, {request}\n\n{CONVENTIONS}",
            "files": [self.path.as_posix()],
            "expected": {"sheet": sheet, "cells": cells},
        }
        tasks.append(task)


def sales() -> None:
    regions = ["North", "South", "East", "West"]
    orders = [
        (f"SO-{100 + n}", when, rng.choice(regions), some_amount() * (-1 if n % 9 == 4 else 1))
        for n, when in enumerate(some_days(40))
    ]
    book = Book("sales")
    book.table("Orders", {"Order": str, "Date": day, "Region": text, "Amount": money}, orders)
    book.ask_sheet(
        "totals", "Regions", "Region, Net",
        "Give each region's sales net of refunds, in alphabetical order.",
        totals((region, amount) for _, _, region, amount in orders).items(),
    )  # fmt: skip
    book.ask_sheet(
        "totals", "Months", "Month, Orders, Refunds",
        "For each month in order, as text like 2025-01, count the positive and negative amounts.",
        [
            (f"2025-{month:02}", sum(a > 0 for a in amounts), sum(a < 0 for a in amounts))
            for month in range(1, 5)
            if (amounts := [amount for _, when, _, amount in orders if when.month == month])
        ],
    )  # fmt: skip
    book.ask_column(
        "cleaning", "Orders", "Amount",
        "The total ignores amounts that were typed as text: make every one a number.",
        [amount for *_, amount in orders],
    )  # fmt: skip
    book.ask_sheet(
        "filtering", "Largest", "Order, Date, Region, Amount",
        "List the five orders with the highest amounts, highest first.",
        sorted(orders, key=lambda order: -order[3])[:5],
    )  # fmt: skip


def stock() -> None:
    items = ["Hinge", "Bracket", "Latch", "Castor", "Dowel", "Washer", "Handle", "Rail", "Hook"]
    skus = [f"HW-{10 + n}" for n in range(len(items))]
    catalogue = {
        sku: (item, rng.randrange(50, 2000) / 100, rng.randrange(10, 40) * 100)
        for sku, item in zip(skus, items, strict=True)
    }
    bins = [
        (rng.choice([*skus[2:], "HW-99"]), rng.choice(["Leeds", "Cork", "Ghent"]), quantity)
        for quantity in rng.sample(range(1, 1400), 28)
    ]
    held = totals((sku, quantity) for sku, _, quantity in bins)
    book = Book("stock")
    book.table("Bins", {"SKU": text, "Warehouse": text, "Quantity": number}, bins)
    book.table(
        "Catalogue",
        {"SKU": text, "Item": str, "Unit Cost": money, "Minimum": number},
        [(sku, *entry) for sku, entry in catalogue.items()],
    )
    book.ask_column(
        "lookup", "Bins", "Item",
        "Take each item's name from the catalogue, or write Unknown if its SKU is not there.",
        [catalogue[sku][0] if sku in catalogue else "Unknown" for sku, _, _ in bins],
    )  # fmt: skip
    book.ask_sheet(
        "totals", "Valuation", "Warehouse, Value",
        "Value each warehouse's stock at unit cost, A to Z. Skip SKUs that the catalogue lacks.",
        totals((place, n * catalogue[sku][1]) for sku, place, n in bins if sku in skus).items(),
    )  # fmt: skip
    book.ask_sheet(
        "filtering", "Reorder", "SKU, Shortfall",
        "In catalogue order, list each SKU whose stock over all warehouses is below its minimum.",
        [(sku, gap) for sku in skus if (gap := catalogue[sku][2] - held.get(sku, 0)) > 0],
    )  # fmt: skip
    book.ask_sheet(
        "duplicates", "Locations", "SKU, Warehouses",
        "List each SKU in Bins once, A to Z, with the number of different warehouses that hold it.",
        [(sku, len({place for other, place, _ in bins if other == sku})) for sku in held],
    )  # fmt: skip


def members() -> None:
    people = [(name, f"{name.split()[0].lower()}@example.org") for name in NAMES]
    signups = [
        (*person, when, rng.choice(["Basic", "Plus", "Family"]))
        for person, when in zip(
            [*people, *rng.choices(people[:4], k=12)], some_days(18), strict=True
        )
    ]
    rng.shuffle(signups)
    latest = {email: (email, when, plan) for _, email, when, plan in sorted(signups)}
    book = Book("members")
    book.table("Signups", {"Name": text, "Email": text, "Joined": day, "Plan": text}, signups)
    book.ask_sheet(
        "duplicates", "Current", "Email, Joined, Plan",
        "Keep only the most recent signup for each email address, and sort by address.",
        sorted(latest.values()),
    )  # fmt: skip
    book.ask_sheet(
        "duplicates", "Repeats", "Email, Signups",
        "Count the signups of each address that has more than one. Most first, then A to Z.",
        sorted(
            (pair for pair in Counter(email for _, email, _, _ in signups).items() if pair[1] > 1),
            key=lambda pair: (-pair[1], pair[0]),
        ),
    )  # fmt: skip
    book.ask_column(
        "cleaning", "Signups", "Joined",
        "It will not sort properly: make every entry a real date.",
        [when for _, _, when, _ in signups],
    )  # fmt: skip
    book.ask_column(
        "cleaning", "Signups", "Sort Name",
        "Rewrite each name like 'Smith, Jo Ann'. The last word is the surname.",
        [", ".join(reversed(name.rsplit(" ", 1))) for name, *_ in signups],
    )  # fmt: skip


def timesheets() -> None:
    staff = {7 + 13 * n: (name, rng.randrange(28, 70)) for n, name in enumerate(NAMES)}
    projects = ["Atlas", "Beacon", "Comet"]
    shifts = [
        (rng.choice(list(staff)), when, rng.choice(projects), rng.randrange(4, 40) / 4)
        for when in sorted(some_days(36))
    ]
    hours = totals(((staff[who][0], project), n) for who, _, project, n in shifts)
    book = Book("timesheets")
    book.table("Shifts", {"Staff": padded, "Date": day, "Project": text, "Hours": number}, shifts)
    book.table(
        "People",
        {"Staff": padded, "Name": str, "Rate": money},
        [(who, *entry) for who, entry in staff.items()],
    )
    book.ask_column(
        "lookup", "Shifts", "Pay",
        "Pay is hours times the person's rate, and half as much again on Saturdays and Sundays.",
        [n * staff[who][1] * (1.5 if when.weekday() > 4 else 1) for who, when, _, n in shifts],
    )  # fmt: skip
    book.ask_sheet(
        "totals", "Grid", "Name, Atlas, Beacon, Comet",
        "Give each person's hours on each project, with 0 for none. Sort by name as written.",
        [(name, *(hours.get((name, project), 0) for project in projects)) for name in NAMES],
    )  # fmt: skip
    book.ask_sheet(
        "filtering", "Long Shifts", "Date, Name, Hours",
        "List the shifts of 7 hours or more in February and March, earliest first.",
        [(when, staff[who][0], n) for who, when, _, n in shifts if n >= 7 and when.month in (2, 3)],
    )  # fmt: skip
    book.ask_column(
        "lookup", "People", "Last Worked",
        "Give the date of each person's latest shift.",
        [max(when for other, when, _, _ in shifts if other == who) for who in staff],
    )  # fmt: skip


def invoices() -> None:
    clients = ["Alder Farms", "Birch Dental", "Cedar Press", "Elm Cycles"]
    bills = [
        (f"INV-{500 + n}", rng.choice(clients), due, float(rng.randrange(10, 200) * 20))
        for n, due in enumerate(some_days(20))
    ]
    parts = [(code, amount / 2) for code, _, _, amount in bills for _ in range(rng.randrange(3))]
    parts += [(f"INV-{code}", some_amount()) for code in (419, 602, 750)]
    rng.shuffle(parts)
    payments = [(c, when, a) for (c, a), when in zip(parts, some_days(len(parts)), strict=True)]
    paid = totals(parts)
    owed = {code: amount - paid.get(code, 0) for code, _, _, amount in bills}
    today = date(2025, 4, 1)
    book = Book("invoices")
    book.table("Invoices", {"Invoice": str, "Client": text, "Due": day, "Amount": money}, bills)
    book.table("Payments", {"Invoice": text, "Received": day, "Amount": money}, payments)
    book.ask_column(
        "lookup", "Invoices", "Balance",
        "It is the invoice's amount less all the payments made against it.",
        owed.values(),
    )  # fmt: skip
    book.ask_sheet(
        "filtering", "Overdue", "Invoice, Client, Days Late",
        "List invoices due before 1 April 2025 that the payments do not cover, oldest first. "
        "Count the days up to that date.",
        [
            (code, client, (today - due).days)
            for code, client, due, _ in sorted(bills, key=lambda bill: bill[2])
            if due < today and owed[code] > 0
        ],
    )  # fmt: skip
    book.ask_sheet(
        "lookup", "Unmatched", "Invoice, Received, Amount",
        "List the payments that match no invoice, in their present order.",
        [payment for payment in payments if payment[0] not in owed],
    )  # fmt: skip
    book.ask_column(
        "totals", "Payments", "Running Total",
        "For each payment, give the sum of everything received up to and including its date.",
        [sum(a for _, other, a in payments if other <= when) for _, when, _ in payments],
    )  # fmt: skip


def expenses() -> None:
    rates = {"USD": 1, "EUR": 1.08, "GBP": 1.27, "CAD": 0.72}
    kinds = ["Hotel", "Meals", "Office Supplies", "Rail Travel"]
    entries = [
        (when, rng.choice(kinds), rng.choice(list(rates)), None if n % 8 == 3 else some_amount())
        for n, when in enumerate(some_days(26))
    ]
    entries += rng.sample([entry for entry in entries if entry[3]], 5)
    rng.shuffle(entries)
    claims = [(f"C-{n:02}", *entry) for n, entry in enumerate(entries, 1)]
    dollars = [(kind, cost and cost * rates[currency]) for _, kind, currency, cost in entries]
    book = Book("expenses")
    book.table(
        "Claims",
        {"Claim": str, "Date": day, "Kind": text, "Currency": text, "Cost": number},
        claims,
    )
    book.table("Rates", {"Currency": str, "Dollars Each": number}, rates.items())
    book.ask_column(
        "lookup", "Claims", "Dollars",
        "Convert each cost at its currency's rate. Write Missing where there is no cost.",
        [cost or "Missing" for _, cost in dollars],
    )  # fmt: skip
    book.ask_sheet(
        "totals", "Averages", "Kind, Average",
        "For each kind, A to Z, give the mean in dollars of all the claims that have a cost.",
        [(kind, mean(cost for k, cost in dollars if k == kind and cost)) for kind in kinds],
    )  # fmt: skip
    book.ask_sheet(
        "duplicates", "Claimed Twice", "Claim, Original",
        "In their present order, list claims that repeat the date, kind, currency and cost of a "
        "claim higher up, beside that claim's code.",
        [
            (claims[n][0], claims[entries.index(entry)][0])
            for n, entry in enumerate(entries)
            if entry in entries[:n]
        ],
    )  # fmt: skip
    book.ask_column(
        "cleaning", "Claims", "Kind",
        "The filter shows each kind several times: make the spelling and spacing consistent.",
        [kind for _, kind, _, _ in entries],
    )  # fmt: skip


if __name__ == "__main__":
    for build in (sales, stock, members, timesheets, invoices, expenses):
        build()
    lines = [json.dumps(task, default=lambda when: {"date": str(when)}) + "\n" for task in tasks]
    (HERE / "tasks.jsonl").write_text("".join(lines), encoding="utf-8")
