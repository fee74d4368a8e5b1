"""Flags, `burnish.yaml` and arguments are one set of names."""

from burnish.cli import flags
from burnish.core.config import SHORTHANDS, read_settings_file, resolve_settings
from burnish.core.settings import Settings


def test_every_setting_is_a_flag_and_every_flag_a_setting():
    groups = [flags.TASKS, flags.SOLVER, flags.EVOLVER, flags.SANDBOX, flags.LIMITS]
    groups += [flags.OUT, flags.SPLIT, flags.ABLATION, flags.CONTRACT]
    settings = {*Settings.model_fields, *SHORTHANDS} - {"roles", "training", "directory"}
    assert {name for group in groups for name in group} == settings


def test_another_evolver_model_does_not_inherit_the_solvers_address(folder):
    folder.write("burnish.yaml", "evolver: examples\nbase-url: http://127.0.0.1:9\nmodel: vllm/a")
    given = {"tasks": "t", "evolver": "openai/b"}
    role = resolve_settings(read_settings_file(None), given).evolver_role
    assert (role.model, role.base_url) == ("openai/b", None)
