"""The ASGI application."""

import importlib
import importlib.metadata
import pkgutil
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from service import routes
from service.context import Context
from service.http.direct import DirectRoutes
from service.http.errors import ANSWERABLE, API_PREFIX, error_response
from service.http.gate import Gate
from service.http.observer import Observer


def create_app(context: Context) -> FastAPI:
    """The app opens nothing: `context` brings the engine and the stores, real or fake."""
    app = _App(
        title="Passeur",
        summary="Translation, rescoring, BLEU and spatiotemporal prediction.",
        version=importlib.metadata.version("passeur"),
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it would export validation errors, with text
    )
    app.state.context = context
    modules = [module.name for module in pkgutil.iter_modules(routes.__path__)][::-1]  # /docs then opens on translate
    routers = [importlib.import_module(f"{routes.__name__}.{name}").router for name in modules]
    for router in routers:
        app.include_router(router)
    app.add_route("/docs", _docs, include_in_schema=False)
    app.mount("/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    for kind in ANSWERABLE:
        app.add_exception_handler(kind, _answer_error)

    app.add_middleware(DirectRoutes, [route for router in routers for route in router.routes])
    app.add_middleware(Gate, context)
    if origins := context.settings.access.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    app.add_middleware(Observer)  # added last, it runs first
    return app


async def _docs(_: Request) -> Response:
    """Swagger UI from this server, where FastAPI's own page would fetch it from a CDN."""
    return get_swagger_ui_html(
        title="Passeur's API",
        openapi_url="openapi.json",
        swagger_js_url="swagger/swagger-ui-bundle.js",
        swagger_css_url="swagger/swagger-ui.css",
        swagger_favicon_url="swagger/favicon-32x32.png",
        swagger_ui_parameters={"tryItOutEnabled": True},
    )


async def _answer_error(request: Request, error: Exception) -> Response:
    return error_response(request.scope, error)


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Declare the key, which the gate checks out of FastAPI's sight."""
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for path, operations in schema["paths"].items():
            if path.startswith(API_PREFIX):
                for operation in operations.values():
                    operation["security"] = [{"key": []}, {}]
        return schema
