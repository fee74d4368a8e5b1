"""One training by skillopt, in a folder with tasks.json: peer_skillopt.py URL SETTINGS_AS_JSON

It uses skillopt's single-turn question environment, with the values of the configuration that
its authors give for that.
"""

import json
import sys
import tempfile
from pathlib import Path

import skillopt.prompts
from skillopt.engine.trainer import ReflACTTrainer
from skillopt.envs.searchqa.adapter import SearchQAAdapter

# Its wheel lacks its prompts, and the scripted model would not read them.
skillopt.prompts._read_file = lambda path: "{skill_section}" if "rollout" in path else "Improve it."

work = Path(tempfile.mkdtemp(dir="."))
tasks = json.loads(Path("tasks.json").read_text(encoding="utf-8"))
for split in ("train", "val", "test"):
    items = [
        {"id": task["id"], "question": task["input"], "answers": [task["expected"]]}
        for task in tasks
        if task["split"] == split
    ]
    (work / split).mkdir()
    (work / split / "items.json").write_text(json.dumps(items), encoding="utf-8")

config = {
    "env": "searchqa",
    "out_root": str(work / "out"),
    "skill_init": "colours/SKILL.md",
    "split_mode": "split_dir",
    "split_dir": str(work),
    "azure_openai_endpoint": sys.argv[1],
    "azure_openai_auth_mode": "openai_compatible",
    "optimizer_backend": "openai_chat",
    "target_backend": "openai_chat",
    "optimizer_model": "skillopt",
    "target_model": "solver",
    "workers": 24,
    "analyst_workers": 16,
    "num_epochs": 4,
    "batch_size": 40,
    "accumulation": 1,
    "seed": 42,
    "minibatch_size": 8,
    "merge_batch_size": 8,
    "edit_budget": 4,
    "lr_scheduler": "cosine",
    "use_slow_update": True,
    "use_meta_skill": True,
    "sel_env_num": 0,
    "test_env_num": 0,
    "eval_test": True,
} | json.loads(sys.argv[2])
names = ("split_dir", "split_mode", "workers", "analyst_workers", "minibatch_size", "edit_budget")
ReflACTTrainer(config, SearchQAAdapter(**{name: config[name] for name in names})).train()
