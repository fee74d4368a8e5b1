"""The settings in a Harbor task's task.toml."""

from burnish.adapters.harbor.config import TaskConfig


def test_a_task_can_narrow_the_users_hosts_and_never_widen_them():
    listed = {"network_mode": "allowlist", "allowed_hosts": ["a.example", "*.b.example", "c.test"]}
    config = TaskConfig(environment=listed, agent={"network_mode": "no-network"})
    opened = ["*.example:8080", "x.b.example", "d.test"]

    assert config.hosts(config.agent, opened) == []
    both = ["a.example:8080", "*.b.example:8080", "x.b.example"]
    assert config.hosts(config.verifier, opened) == both
