"""Predicting sequences of frames with a forest: whole, or as they come."""

import asyncio
from contextlib import suppress

import orjson
from fastapi import Request, Response, WebSocket, WebSocketDisconnect, status
from fastapi.exceptions import RequestValidationError

from models.errors import InvalidInput, PasseurError
from models.forest.schema import schema_of
from models.forest.sequences import Sequences
from models.forest.streaming import Stream
from service.context import Context, context_of
from service.http.errors import error_body
from service.http.schema import api_router, parse_body
from service.settings import Limits
from service.spatiotemporal.inputs import read_columns, read_request
from service.spatiotemporal.messages import Description, PredictRequest, PredictResponse, StreamMessage
from service.spatiotemporal.prediction import Predictor

router = api_router("spatiotemporal")


@router.get("/v1/spatiotemporal/models/{name}")
async def describe(name: str, request: Request) -> Description:
    """A forest's columns, labels, frame rate and delay."""
    return _description(_predictor(context_of(request), name))


@router.post("/v1/spatiotemporal/predict", response_model=PredictResponse)
async def predict(body: PredictRequest, request: Request) -> Response:
    """Predict the output columns for each frame of each sequence. `/v1/spatiotemporal/stream` is its WebSocket."""
    context = context_of(request)
    predictor = _predictor(context, body.model)
    sequences = await asyncio.to_thread(read_request, body, predictor.schema, context.settings.limits, predictor.notes)
    answer = {
        "model": body.model,
        "frame_rate": body.frame_rate or predictor.schema.frame_rate,
        "sequences": await predictor.predict(sequences),
        "warnings": predictor.take_warnings(),
    }
    return Response(orjson.dumps(answer), media_type="application/json")


@router.websocket("/v1/spatiotemporal/stream")
async def stream(socket: WebSocket) -> None:
    """Sends the description of `?model=NAME`, then answers each message with the predictions that are final."""
    context = context_of(socket)
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            if "model" not in socket.query_params:
                raise InvalidInput("name a model in the address, as in /v1/spatiotemporal/stream?model=lips")
            predictor = _predictor(context, socket.query_params["model"])
        except PasseurError as error:
            await socket.send_text(error_body(error).model_dump_json())
            await socket.close(status.WS_1008_POLICY_VIOLATION)
        else:
            await socket.send_text(_description(predictor).model_dump_json())
            await _converse(socket, predictor, context.settings.limits)


async def _converse(socket: WebSocket, predictor: Predictor, limits: Limits) -> None:
    """A message that is refused changes nothing: the sequence goes on from where it was."""
    state: Stream | None = None
    start = 0
    while (event := await socket.receive())["type"] == "websocket.receive":
        try:
            message = await parse_body(StreamMessage, event.get("bytes") or (event.get("text") or "").encode())
            frames = await _read_frames(message, predictor, limits)
            state, predictions = await predictor.advance(state, frames, message.end)
        except (PasseurError, RequestValidationError) as error:
            predictor.notes.clear()
            await socket.send_text(error_body(error).model_dump_json())
            continue
        columns = await predictor.to_json(predictions)
        answer = {"start": start, "frames": columns, "end": message.end, "warnings": predictor.take_warnings()}
        await socket.send_text(orjson.dumps(answer).decode())
        start = 0 if message.end else start + len(predictions)


async def _read_frames(message: StreamMessage, predictor: Predictor, limits: Limits) -> Sequences:
    columns = message.frames or {name: [] for name in predictor.schema.input_names}
    arguments = ([columns], predictor.schema, limits, predictor.notes)
    if sum(map(len, columns.values())) < 1000:  # a thread would only add to a live frame's delay
        return read_columns(*arguments)
    return await asyncio.to_thread(read_columns, *arguments)


def _predictor(context: Context, name: str) -> Predictor:
    artifact = context.catalog.named(name)
    return Predictor(context.engine, artifact, schema_of(artifact))


def _description(predictor: Predictor) -> Description:
    schema = predictor.schema
    return Description(
        model=predictor.artifact.name,
        inputs=schema.inputs,
        outputs=schema.output_names,
        frame_rate=schema.frame_rate,
        method=schema.method,
        input_window=schema.windows.input,
        output_window=schema.windows.output,
        delay=schema.windows.delay,
    )
