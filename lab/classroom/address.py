"""The address at which students' phones can reach this server."""

from contextlib import suppress
from ipaddress import ip_address

import psutil
from starlette.datastructures import URL

from lab.study.server import network_addresses


def reachable_addresses(opened_at: URL) -> list[str]:
    """Those to offer to the class, the likeliest first. Empty if only this computer is served."""
    if not _is_local(opened_at.hostname or ""):
        return [f"{opened_at.scheme}://{opened_at.netloc}"]
    sockets = psutil.Process().net_connections("tcp")
    listening = [socket.laddr for socket in sockets if socket.status == psutil.CONN_LISTEN]
    ports = [address.port for address in listening if ip_address(address.ip).is_unspecified]
    # An address that a computer has given itself leads nowhere.
    hosts = [host for host in network_addresses() if not ip_address(host).is_link_local]
    return [f"http://{host}:{port}" for port in ports[:1] for host in hosts]


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.rpartition(".")[2] == "localhost"
