"""Sees each request first: refuses those of other sites and oversized ones, and tidies the rest."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mustwin.core.text import quoted, size_text

MOST_BODY_BYTES = 1_000_000
MOST_QUERY_BYTES = 2000

_OWN_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(scope) if scope["type"] == "http" else None
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        if not refusal and scope["type"] == "http":  # `&die=` is the same as no die.
            pairs = scope["query_string"].split(b"&")
            scope["query_string"] = b"&".join(pair for pair in pairs if pair.partition(b"=")[2])
        await app(scope, receive, send_with_headers)


def _refusal(scope: Scope) -> tuple[int, str] | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if host.partition(":")[0].lower() not in _OWN_HOSTS:  # Another site's name may point here.
        return 403, f"This server is 127.0.0.1, not {quoted(host)}."
    is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}"
    # A plain GET has no Origin. A link from elsewhere may open the page, but nothing more.
    is_foreign |= headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_foreign and (scope["method"], scope["path"]) != ("GET", "/"):
        return 403, "Pages from other origins may not use this server."
    if len(scope["query_string"]) > MOST_QUERY_BYTES:
        return 414, f"A query has at most {MOST_QUERY_BYTES} bytes."
    if "transfer-encoding" in headers:
        return 411, "A request needs a Content-Length."
    if int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
        return 413, f"A request has at most {size_text(MOST_BODY_BYTES)}."
    return None
