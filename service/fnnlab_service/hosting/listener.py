"""The listening socket, and the address under which people reach it."""

import platform
import socket
import subprocess
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import ifaddr

from fnnlab_shared.errors import SetupError

VIRTUAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "utun")
CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv")
EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = EVERY_INTERFACE.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def has_a_network_of_its_own() -> bool:
    """The addresses of a container, and by default of WSL 2, mean nothing outside the computer."""
    if "WSL2" not in platform.release():
        return any(Path(mark).exists() for mark in CONTAINER_MARKS)
    with suppress(OSError):
        mode = subprocess.run(["wslinfo", "--networking-mode"], capture_output=True).stdout
        return mode.strip() != b"mirrored"
    return True


def room_url(listener: socket.socket) -> str | None:
    """How other devices reach the service, or None if they cannot or that is unknown."""
    if has_a_network_of_its_own():
        return None
    host, port = listener.getsockname()[:2]
    if host not in EVERY_INTERFACE:
        return None if ip_address(host).is_loopback else local_url(listener)
    adapters = (a for a in ifaddr.get_adapters() if not a.name.startswith(VIRTUAL_ADAPTERS))
    addresses = (ip_address(str(each.ip)) for a in adapters for each in a.ips if each.is_IPv4)
    usable = (a for a in addresses if not (a.is_loopback or a.is_link_local))
    return next((f"http://{address}:{port}" for address in usable), None)
