"""One node of a Ray cluster on loopback. It prints its address, and lives until its input closes.

    python ray_node.py FOLDER CPUS [HEAD]

Not `ray start`: even with the dashboard and usage statistics off, that starts a process which asks
cloud metadata addresses who hosts it, and tells Ray's makers that statistics are off.
"""

import sys

from ray._private.node import Node
from ray._private.parameter import RayParams
from ray._private.ray_constants import ENABLE_RAY_CLUSTER


class Silent(Node):
    def start_api_server(self, **_):
        """That process."""


def main(folder, cpus, head=None):
    # Under another Ray these may mean something else, so nothing starts until they are read again.
    assert "start_api_server" in Node.start_head_processes.__code__.co_names
    assert not ENABLE_RAY_CLUSTER
    parameters = RayParams(
        node_ip_address="127.0.0.1",
        gcs_address=head,
        temp_dir=folder,
        num_cpus=int(cpus),
        num_gpus=0,
        resources={"TPU": 0},  # a TPU is described by a metadata address too
        object_store_memory=80 * 2**20,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
        min_worker_port=0,
        max_worker_port=0,
    )
    node = Silent(parameters, head=not head)
    print(node.gcs_address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
