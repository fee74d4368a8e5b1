"""The result of `mine`. The fields are public: add, never change."""

from burnish.core.records import Record
from burnish.core.results import Spent


class MineResult(Record):
    """What a mined folder holds, from this and every earlier `mine`."""

    out: str
    tasks: int
    groups: int  # the independent ones among the tasks
    changes: int  # the commits and merged branches that were looked at
    dropped: dict[str, int]  # how many, by the reason
    model_written: int  # statements
    lacking_names: list[str]  # the tasks whose statement omits a new name that their tests use
    not_restated: list[str]  # those for which the model's statement failed its check
    spent: Spent
    title_only: list[str] = []  # those whose statement is a commit message of one line
