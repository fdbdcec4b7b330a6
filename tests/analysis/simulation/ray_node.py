"""A Ray cluster of one node, on loopback. Prints its address, and runs until its input ends."""

import os
import sys
from unittest.mock import patch

from analysis.simulation.workers import RAY_SETTINGS


def main():
    os.environ.update(RAY_SETTINGS)
    import ray

    assert ray.util.get_node_ip_address.__globals__["ray_constants"].ENABLE_RAY_CLUSTER is False
    # Even without a dashboard or usage statistics, that server queries cloud metadata addresses.
    # So does the search for a TPU's type, which a count of zero skips.
    with patch("ray._private.node.Node.start_api_server"):
        context = ray.init(
            "local",
            num_cpus=2,
            resources={"TPU": 0},
            include_dashboard=False,
            object_store_memory=80 * 2**20,
            log_to_driver=False,
        )
    print(context.address_info["gcs_address"], flush=True)
    sys.stdin.read()
    ray.shutdown()


if __name__ == "__main__":
    main()
