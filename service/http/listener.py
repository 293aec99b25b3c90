"""Runs the app under uvicorn."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from types import FrameType

import uvicorn

from service.app import create_app
from service.context import Context
from service.http.protocol import HttpProtocol
from service.watcher import watch_models

_KEEP_ALIVE_SECONDS = 75  # longer than a proxy's, so that the proxy is the one to close an idle connection
_THREAD_TURN_SECONDS = 0.001  # how long the event loop waits, at each system call, for a thread that parses a body

logger = logging.getLogger("passeur.server")


async def listen(context: Context, listener: socket.socket) -> None:
    """Until SIGTERM or SIGINT, and then until the requests in progress are answered."""
    server = _Server(context)
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    gc.freeze()  # a full collection would otherwise walk every imported module while requests wait
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    logger.info("listening", extra={"fields": {"url": url}})
    follower = asyncio.create_task(_follow_models(context))
    try:
        await server.serve([listener])
    finally:
        follower.cancel()


async def _follow_models(context: Context) -> None:
    async for catalog in watch_models(context.settings.models, context.settings.prefer):
        context.catalog = catalog


class _Server(uvicorn.Server):
    def __init__(self, context: Context) -> None:
        settings = context.settings
        config = uvicorn.Config(
            create_app(context),
            http=HttpProtocol,
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=settings.access.trusted_proxies,
            ws_max_size=settings.limits.max_body_bytes,
            ws_per_message_deflate=False,  # a live frame is too short to gain from it
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_lame_duck=settings.unready_seconds,
            timeout_graceful_shutdown=settings.drain_seconds,
        )
        super().__init__(config)
        self._context = context

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, this does not raise the signal again after draining, so the exit status is 0."""
        if sig == signal.SIGINT:  # somebody at a terminal, who need not wait for a load balancer
            self.config.timeout_lame_duck = 0
            self.force_exit = self.should_exit
        self._context.draining = self.should_exit = True
