"""The session cookie."""

from fastapi import Request, Response

from stylemix.services.credentials import SESSION_LIFE


def cookie_name(request: Request) -> str:
    # Cookies ignore ports, and one machine may run two servers.
    return f"stylemix-{request.url.port}" if request.url.port else "stylemix"


def set_session(request: Request, response: Response, secret: str) -> Response:
    public_url = request.app.state.site.settings.public_url
    is_public_https = public_url and (public_url.scheme, public_url.host) == ("https", request.url.hostname)
    response.set_cookie(
        cookie_name(request),
        secret,
        max_age=int(SESSION_LIFE.total_seconds()),
        secure=request.url.scheme == "https" or bool(is_public_https),
        httponly=True,
        samesite="lax",
    )
    return response
