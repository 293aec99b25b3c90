"""The floor of a route: FastAPI, answering with what it was sent."""

from fastapi import FastAPI, Response, UploadFile, WebSocket

app = FastAPI()


@app.post("/json")
async def echo_json(body: dict) -> dict:
    return body


@app.post("/json/{size}")
async def answer_with_zeros(size: int, body: dict) -> Response:
    return Response(bytes(size))


@app.post("/file")
async def echo_file(file: UploadFile) -> Response:
    return Response(await file.read())


@app.websocket("/socket")
async def echo_messages(socket: WebSocket) -> None:
    await socket.accept()
    await socket.send_json({})
    async for message in socket.iter_json():
        await socket.send_json(message)
