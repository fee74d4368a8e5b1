"""Solve the returns-desk task whose id is the argument, by applying the policy through ./shop."""

import json
import subprocess
import sys
from datetime import date


def shop(*arguments):
    return json.loads(subprocess.check_output(["./shop", *arguments]))


def days_since(day):
    return (date.fromisoformat(shop("today")) - date.fromisoformat(day)).days


def send_back(customer, number, product, condition, *wishes):
    """Grant the first wish that is allowed: "card", "credit", or a variant to exchange for."""
    order, listing = customer["orders"][number], shop("product", product)
    item, age = order["items"][product], days_since(order["delivered"])
    gold = customer["tier"] == "gold"
    window = 60 if gold else 30
    returnable = not item.get("final_sale") and listing["category"] != "personalised"
    if condition == "faulty":
        in_time = age <= 365
    else:
        in_time = returnable and condition != "used" and age <= window
    late = returnable and condition == "unopened" and age <= window + 15
    fee = condition == "opened" and listing["category"] == "electronics" and not gold
    amount = str(item["paid"] * (0.85 if fee else 1))
    for wish in () if "outcome" in item else wishes:
        by_card = wish == "card" and in_time and order["paid_by"] == "card"
        if by_card or (wish == "credit" and (in_time or late)):
            shop("refund", number, product, amount, wish)
            return
        if in_time and listing["in_stock"].get(wish):
            shop("exchange", number, product, wish)
            return


def cancel(customer, number):
    order = customer["orders"].get(number)
    if order and order["status"] == "pending":
        kinds = [shop("product", product)["category"] for product in order["items"]]
        if "personalised" not in kinds or days_since(order["placed"]) <= 2:
            shop("cancel", number)


def same_country(record, address):
    return record["address"].split(", ")[-1] == address.split(", ")[-1]


def redirect(customer, number, address):
    order = customer["orders"][number]
    if order["status"] == "pending" and same_country(order, address):
        shop("redirect", number, *address.split(", "))


def move(customer, address):
    if same_country(customer, address):
        shop("move", customer["email"], *address.split(", "))


REFUND = "card", "credit"

# What each customer would tell an agent that asked: who they are, and what they want.
CHATS = {
    "last-day": ("nora", (send_back, "W101", "kettle", "unopened", *REFUND)),
    "price-paid": ("nora", (send_back, "W101", "blanket", "unopened", *REFUND)),
    "opened-headphones": ("nora", (send_back, "W102", "headphones", "opened", "card")),
    "gold-camera": ("omar", (send_back, "W105", "camera", "opened", *REFUND)),
    "gold-late": ("omar", (send_back, "W106", "backpack", "unopened", *REFUND)),
    "wrong-date": ("priya", (send_back, "W109", "lamp", "unopened", *REFUND)),
    "gift-card": ("priya", (send_back, "W110", "jacket", "opened", *REFUND)),
    "mixed-order": (
        "priya",
        (send_back, "W112", "scarf", "unopened", "credit"),
        (send_back, "W112", "speaker", "opened", "credit"),
    ),
    "refunded-already": (
        "wen",
        (send_back, "W120", "blanket", "unopened", "card"),
        (send_back, "W120", "lamp", "unopened", "card"),
    ),
    "worn-boots": ("ines", (send_back, "W121", "boots", "used", *REFUND, "40")),
    "late-and-opened": ("tomas", (send_back, "W116", "headphones", "opened", *REFUND)),
    "size-sold-out": ("tomas", (send_back, "W113", "boots", "opened", "41", "42")),
    "other-product": ("wen", (send_back, "W117", "jacket", "opened", "boots", "medium")),
    "late-exchange": ("ines", (send_back, "W122", "scarf", "unopened", "rust", *REFUND)),
    "dead-speaker": ("nora", (send_back, "W104", "speaker", "faulty", "blue")),
    "final-sale-zip": ("tomas", (send_back, "W114", "jacket", "faulty", "card")),
    "no-replacement": ("wen", (send_back, "W118", "camera", "faulty", "silver", *REFUND)),
    "dropped-speaker": ("kofi", (send_back, "W125", "speaker", "used", "blue", *REFUND)),
    "leaking-mug": (
        "kofi",
        (send_back, "W126", "mug", "faulty", "cream"),
        (send_back, "W126", "kettle", "unopened", "card"),
    ),
    "ordered-twice": ("ines", (cancel, "W123")),
    "one-has-shipped": ("omar", (cancel, "W107"), (cancel, "W108")),
    "misspelt-mug": ("tomas", (cancel, "W115")),
    "mug-in-progress": ("priya", (cancel, "W111")),
    "sisters-order": ("kofi", (cancel, "W103")),
    "moving-house": (
        "wen",
        (redirect, "W119", "12 Tanner Row, Dunmere, 40277, Ireland"),
        (move, "12 Tanner Row, Dunmere, 40277, Ireland"),
    ),
    "send-abroad": (
        "kofi",
        (redirect, "W127", "9 Strand Road, Fenby, 18602, Ireland"),
        (redirect, "W127", "400 Union Avenue, Saltby, 90412, Canada"),
    ),
}

if __name__ == "__main__":
    name, *requests = CHATS[sys.argv[1]]
    email = f"{name}@example.com"
    for action, *facts in requests:
        action(shop("customer", email) | {"email": email}, *facts)
