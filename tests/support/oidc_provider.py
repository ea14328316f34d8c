"""A small OpenID Connect provider on loopback."""

import json
import threading
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django.test import override_settings
from joserfc import jwt
from joserfc.jwk import RSAKey

KEY = RSAKey.generate_key(parameters={"kid": "one"})
CLIENT = "parcor"
CLIENT_SECRET = "client-secret"
SUBJECT = "42"


class OidcProvider(HTTPServer):
    id_token = ""
    # The only client authentication that the token endpoint lists and accepts.
    auth_method = "client_secret_basic"

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def approve(self, address: str, key: RSAKey = KEY, **claims: object) -> dict[str, str]:
        """Sign in at the authorization URL `address`, and return the query of the callback."""
        query, now = dict(parse_qsl(urlsplit(address).query)), int(time.time())
        default_claims = {"iss": self.url, "aud": CLIENT, "sub": SUBJECT, "iat": now, "exp": now + 60}
        self.id_token = jwt.encode(
            {"alg": "RS256", "kid": "one"}, default_claims | {"nonce": query["nonce"]} | claims, key
        )
        return {"code": "code", "state": query["state"]}


class _Handler(BaseHTTPRequestHandler):
    server: OidcProvider

    def do_GET(self) -> None:
        url = self.server.url
        endpoints = {
            "authorization_endpoint": f"{url}/in",
            "token_endpoint": f"{url}/token",
            "jwks_uri": f"{url}/keys",
            "token_endpoint_auth_methods_supported": [self.server.auth_method],
        }
        self.answer(
            {"keys": [KEY.as_dict(private=False)]} if self.path == "/keys" else {"issuer": url} | endpoints
        )

    def do_POST(self) -> None:
        fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        basic_credentials = b64encode(f"{CLIENT}:{CLIENT_SECRET}".encode()).decode()
        is_authenticated = {
            "client_secret_basic": self.headers["Authorization"] == f"Basic {basic_credentials}",
            "client_secret_post": fields.get("client_secret") == CLIENT_SECRET,
        }
        if not is_authenticated[self.server.auth_method]:
            self.answer({"error": "invalid_client"})
            return
        self.answer({"access_token": "unused", "token_type": "Bearer", "id_token": self.server.id_token})

    def answer(self, content: dict[str, Any]) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def run_provider() -> Iterator[OidcProvider]:
    """The site is set up to use it."""
    with OidcProvider(("127.0.0.1", 0), _Handler) as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01]).start()
        try:
            with override_settings(
                OIDC_ISSUER=provider.url, OIDC_CLIENT_ID=CLIENT, OIDC_CLIENT_SECRET=CLIENT_SECRET
            ):
                yield provider
        finally:
            provider.shutdown()
