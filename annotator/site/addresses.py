"""The client's IP address and the site's public URL, with or without a proxy."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest


def get_client_address(request: HttpRequest) -> str | None:
    """Behind a proxy, return the last address in X-Forwarded-For, which is the one that the proxy saw."""
    address = _parse_address(request.META.get("REMOTE_ADDR", ""))
    # The server has no TLS of its own. With plain HTTP, a remote peer may be a client that forges the header.
    is_local_peer = address is None or address.is_loopback
    if settings.PUBLIC_URL.startswith("https:") or (settings.PUBLIC_URL and is_local_peer):
        address = _parse_address(request.META.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2]) or address
    return str(address) if address else None


def _parse_address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text.strip())
    except ValueError:
        return None


def build_public_url(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
