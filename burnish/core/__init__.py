"""The values, settings and storage that every other layer shares. Nothing here calls a model.

- Values: `records`, `tree`, `skill_format`, `scores`, `results` and `study_results`.
- Settings: `config` loads the `settings`, whose values are checked by `setting_types`.
- Storage: a `run_folder` holds the `ledger` and the repository of `candidates`.
- Running: the `meter` keeps the caps, an `observer` follows progress, `errors` say who must act.
- `stats` turns scores into intervals and verdicts. The other modules are small helpers.
"""
