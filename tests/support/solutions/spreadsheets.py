"""Solve the spreadsheet task whose id is the argument, from the untidy workbook alone."""

import re
import sys
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from statistics import mean

from openpyxl import load_workbook


def clean(value):
    if not isinstance(value, str):
        return value
    value = value.strip()
    for form in ("%Y-%m-%d", "%d/%m/%Y", "%d %b %Y"):
        with suppress(ValueError):
            return datetime.strptime(value, form)
    with suppress(ValueError):
        return float(re.sub(r"[$,)]| USD", "", value).replace("(", "-"))
    if value in ("n/a", "-"):
        return None
    if "@" in value:
        return value.lower()
    return value.upper() if "-" in value else value.title()


def lines(sheet):
    """The header and the data rows, as cells."""
    rows = book[sheet].iter_rows()
    return [row for row in rows if row[1].value is not None and row[0].value != "Total"]


def table(sheet):
    return [[clean(cell.value) for cell in row] for row in lines(sheet)[1:]]


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(sorted(groups.items()))


def add_sheet(header, rows):
    sheet = book.create_sheet(title)
    for row in [header.split(", "), *rows]:
        sheet.append(row)


def set_column(sheet, values):
    rows = lines(sheet)
    header = [cell.value for cell in rows[0]]
    column = [*header, title].index(title) + 1
    for row, value in zip(rows, [title, *values], strict=True):
        book[sheet].cell(row[0].row, column, value)


def sales():
    orders = table("Orders")
    match title:
        case "Regions":
            regions = grouped(order[2:] for order in orders)
            add_sheet("Region, Net", [(region, sum(a)) for region, a in regions.items()])
        case "Months":
            months = grouped((f"{when:%Y-%m}", amount > 0) for _, when, _, amount in orders)
            rows = [(month, up.count(True), up.count(False)) for month, up in months.items()]
            add_sheet("Month, Orders, Refunds", rows)
        case "Amount":
            set_column("Orders", [order[3] for order in orders])
        case "Largest":
            add_sheet("Order, Date, Region, Amount", sorted(orders, key=lambda o: -o[3])[:5])


def stock():
    bins, catalogue = table("Bins"), {sku: rest for sku, *rest in table("Catalogue")}
    match title:
        case "Item":
            set_column("Bins", [catalogue.get(sku, ["Unknown"])[0] for sku, _, _ in bins])
        case "Valuation":
            worth = grouped((at, n * catalogue[sku][1]) for sku, at, n in bins if sku in catalogue)
            add_sheet("Warehouse, Value", [(at, sum(values)) for at, values in worth.items()])
        case "Reorder":
            held = grouped((sku, n) for sku, _, n in bins)
            gaps = [(sku, entry[2] - sum(held.get(sku, []))) for sku, entry in catalogue.items()]
            add_sheet("SKU, Shortfall", [(sku, gap) for sku, gap in gaps if gap > 0])
        case "Locations":
            places = grouped(row[:2] for row in bins)
            add_sheet("SKU, Warehouses", [(sku, len(set(at))) for sku, at in places.items()])


def members():
    signups = table("Signups")
    by_email = grouped((row[1], row[1:]) for row in signups)
    match title:
        case "Current":
            add_sheet("Email, Joined, Plan", map(max, by_email.values()))
        case "Repeats":
            counts = [(email, len(rows)) for email, rows in by_email.items() if len(rows) > 1]
            add_sheet("Email, Signups", sorted(counts, key=lambda pair: -pair[1]))
        case "Joined":
            set_column("Signups", [row[2] for row in signups])
        case "Sort Name":
            set_column("Signups", [re.sub(r"(.*) (.*)", r"\2, \1", row[0]) for row in signups])


def timesheets():
    people = {who: rest for who, *rest in table("People")}
    shifts = [(*people[who], *rest) for who, *rest in table("Shifts")]
    names = [name for name, _ in people.values()]
    match title:
        case "Pay":
            pay = [n * rate * (1.5 if d.weekday() > 4 else 1) for _, rate, d, _, n in shifts]
            set_column("Shifts", pay)
        case "Grid":
            hours = grouped(((name, project), n) for name, _, _, project, n in shifts)
            projects = sorted({project for _, project in hours})
            rows = [[name, *(sum(hours.get((name, p), [])) for p in projects)] for name in names]
            add_sheet("Name, Atlas, Beacon, Comet", sorted(rows))
        case "Long Shifts":
            rows = [(d, name, n) for name, _, d, _, n in shifts if n >= 7 and d.month in (2, 3)]
            add_sheet("Date, Name, Hours", sorted(rows))
        case "Last Worked":
            days = grouped((name, d) for name, _, d, _, _ in shifts)
            set_column("People", [max(days[name]) for name in names])


def invoices():
    bills, payments = table("Invoices"), table("Payments")
    owed = {code: total - sum(p[2] for p in payments if p[0] == code) for code, *_, total in bills}
    match title:
        case "Balance":
            set_column("Invoices", owed.values())
        case "Overdue":
            ages = [(code, who, (datetime(2025, 4, 1) - due).days) for code, who, due, _ in bills]
            late = [row for row in ages if row[2] > 0 and owed[row[0]] > 0]
            add_sheet("Invoice, Client, Days Late", sorted(late, key=lambda row: -row[2]))
        case "Unmatched":
            add_sheet("Invoice, Received, Amount", [p for p in payments if p[0] not in owed])
        case "Running Total":
            set_column("Payments", [sum(p[2] for p in payments if p[1] <= q[1]) for q in payments])


def expenses():
    claims, rates = table("Claims"), dict(table("Rates"))
    dollars = [(kind, cost and cost * rates[currency]) for *_, kind, currency, cost in claims]
    match title:
        case "Dollars":
            set_column("Claims", [cost or "Missing" for _, cost in dollars])
        case "Averages":
            costs = grouped(pair for pair in dollars if pair[1])
            add_sheet("Kind, Average", [(kind, mean(each)) for kind, each in costs.items()])
        case "Claimed Twice":
            first = {}
            pairs = [(code, first.setdefault(tuple(rest), code)) for code, *rest in claims]
            add_sheet("Claim, Original", [(a, b) for a, b in pairs if a != b])
        case "Kind":
            set_column("Claims", [kind for kind, _ in dollars])


if __name__ == "__main__":
    name, _, job = sys.argv[1].partition("-")
    title = job.replace("-", " ").title()
    book = load_workbook(f"{name}.xlsx")
    globals()[name]()
    book.save(f"{name}.xlsx")
