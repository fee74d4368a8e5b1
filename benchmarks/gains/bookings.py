"""Made-up messages to a restaurant, each with the name, the party and the day that it books.

No name is in both splits. The sentence patterns are shared, so the job measures new combinations
of known wordings, and not new wordings.
"""

from random import Random

NAMES = {
    "train": "Okafor Lindqvist Patel Moreau Tanaka Kowalski Brennan Haddad Novak Ferreira Chen "
    "Abbott Rossi Mbeki Jensen Dubois Singh Ortega Walsh Petrov",
    "test": "Adeyemi Bergstrom Kapoor Laurent Nakamura Wozniak Gallagher Mansour Horvat Almeida "
    "Zhang Prescott Bianchi Dlamini Larsen Mercier Iyer Vargas Doyle Ivanov",
}
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]

WHO = [
    "The name is {name}.",
    "Put it under {name}.",
    "This is {name}.",
    "{other} recommended you, and I'm {name}.",
    "I'm {other}, booking for {name}.",
    "It's for {name}, not {other}.",
]
HOW_MANY = [
    "A table for {guests}, please.",
    "There will be {guests} of us.",
    "We are {guests}, arriving at {hour}.",
    "At {hour}, for {guests} people.",
    "We were {earlier}, but now we are {guests}.",
    "Make it {guests} guests instead of {earlier}.",
]
WHEN = [
    "We'd like {day}.",
    "Is {day} free?",
    "It's for {day} evening.",
    "{other_day} is no good, so {day}.",
    "Could we do {day} rather than {other_day}?",
    "Please move us from {other_day} to {day}.",
]


def bookings(split: str, count: int, seed: int) -> list[tuple[str, str]]:
    rng = Random(f"{split}/{seed}")
    return [_booking(rng, NAMES[split].split()) for _ in range(count)]


def _booking(rng: Random, names: list[str]) -> tuple[str, str]:
    name, other = rng.sample(names, 2)
    day, other_day = rng.sample(DAYS, 2)
    guests, earlier = rng.sample(range(2, 10), 2)
    numeral = rng.choice([str, WORDS.__getitem__])
    letters = rng.choice([None, None, 3])
    sentences = [rng.choice(patterns) for patterns in (WHO, HOW_MANY, WHEN)]
    rng.shuffle(sentences)
    message = " ".join(sentences).format(
        name=name,
        other=other,
        guests=numeral(guests),
        earlier=numeral(earlier),
        hour=f"{rng.randint(5, 9)}pm",
        day=day[:letters],
        other_day=other_day[:letters],
    )
    return message, f"{name}, {guests}, {day}"
