"""Keep the body of a request that offers a protocol which the server does not speak.

Java's stock client adds `Upgrade: h2c` to its requests, and a server may ignore that. uvicorn does,
but its quick parser has by then taken the body for the other protocol's bytes. So such a request is
parsed again without the offer.
"""

import asyncio
from functools import cache
from typing import Any

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


@cache
def ignore_upgrade_offers() -> None:
    """Patch uvicorn's protocol class in place.

    A subclass would not do, since `uvicorn server:app` picks the class before it loads the app.
    """
    connection_made = HttpToolsProtocol.connection_made

    def connect(self: HttpToolsProtocol, transport: asyncio.Transport) -> None:
        self.parser = _Parser(self)  # type: ignore[assignment]
        connection_made(self, transport)

    HttpToolsProtocol.connection_made = connect  # type: ignore[method-assign]


class _Parser:
    """Stands between uvicorn's protocol and httptools's parser, and passes most calls on."""

    _parser: Any = None

    def __init__(self, protocol: HttpToolsProtocol) -> None:
        self._protocol, self._is_declined = protocol, False
        self.on_message_begin, self.on_url = protocol.on_message_begin, protocol.on_url
        self.on_header, self.on_body = protocol.on_header, protocol.on_body
        self._restart()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)

    def feed_data(self, data: bytes) -> None:
        while True:
            try:
                self._parser.feed_data(data)
                return
            except HttpParserUpgrade as upgrade:
                if not self._is_declined:
                    raise
                data = self._head_without_offer() + data[upgrade.args[0] :]
                self._restart()

    def on_headers_complete(self) -> None:
        self._is_declined = self._parser.should_upgrade() and any(
            name == b"upgrade" and value.lower() != b"websocket"
            for name, value in self._protocol.headers
        )
        if not self._is_declined:
            self._protocol.on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._is_declined:
            self._protocol.on_message_complete()

    def _head_without_offer(self) -> bytes:
        method, version = self._parser.get_method(), self._parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (method, self._protocol.url, version)]
        lines += [
            b"%s: %s" % header for header in self._protocol.headers if header[0] != b"upgrade"
        ]
        return b"\r\n".join([*lines, b"", b""])

    def _restart(self) -> None:
        parser = self._parser = HttpRequestParser(self)
        parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn sets its own.
        self.should_upgrade, self.should_keep_alive = (
            parser.should_upgrade,
            parser.should_keep_alive,
        )
        self.get_method, self.get_http_version = parser.get_method, parser.get_http_version
