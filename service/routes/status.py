"""Routes for load balancers and monitoring. They need no key."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from starlette.responses import PlainTextResponse

from service.context import context_of

router = APIRouter(tags=["status"])


class Status(BaseModel):
    status: Literal["ok", "starting", "draining"]


@router.get("/health")
async def health() -> Status:
    """The process is alive."""
    return Status(status="ok")


@router.get("/ready", responses={503: {"model": Status}})
async def ready(request: Request, response: Response) -> Status:
    """The workers are warm, and the server is not shutting down."""
    context = context_of(request)
    if context.engine.ready and not context.draining:
        return Status(status="ok")
    response.status_code = 503
    return Status(status="draining" if context.draining else "starting")


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics() -> Response:
    """Metrics in Prometheus's text format."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
