"""One optimisation by gepa, in a folder that holds tasks.json: peer_gepa.py URL SETTINGS_AS_JSON"""

import json
import os
import sys
from pathlib import Path

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or its import fetches a price list
os.environ |= {"OPENAI_BASE_URL": sys.argv[1], "OPENAI_API_KEY": "none"}

import gepa
from gepa.adapters.default_adapter.default_adapter import DefaultAdapter
from gepa.strategies.proposal_sampling import SameParentSampling

settings = json.loads(sys.argv[2])
tasks = json.loads(Path("tasks.json").read_text(encoding="utf-8"))
train, val = (
    [
        {"input": task["input"], "answer": task["expected"], "additional_context": {}}
        for task in tasks
        if task["split"] == split
    ]
    for split in ("train", "val")
)
workers, proposals = settings.pop("workers", None), settings.pop("proposals", None)
gepa.optimize(
    seed_candidate={"skill": "Name the label's colour."},
    trainset=train,
    valset=val,
    adapter=DefaultAdapter("openai/solver", **{"max_litellm_workers": workers} if workers else {}),
    reflection_lm="openai/gepa",
    sampling_strategy=SameParentSampling(proposals) if proposals else None,
    **settings,
)
