import json
import subprocess
import sys

import numpy as np
import pytest
from starlette.websockets import WebSocketDisconnect
from websockets.sync.client import connect

from service.spatiotemporal import prediction
from tests.models.forest.support import OUTPUTS, TEXTGRID, TEXTGRID_FRAMES, fit, save, speech
from tests.service.support import InlineEngine, load_real

PREDICT, STREAM = "/v1/spatiotemporal/predict", "/v1/spatiotemporal/stream"


@pytest.fixture(scope="module")
def forest():
    return fit(speech()).forest


@pytest.fixture
def api(make_client, forest, tmp_path):
    save(forest, tmp_path / "toy")
    limits = {"max_frames": 500, "max_items": 5, "max_predicted_values": 3000}
    return make_client(InlineEngine(load_real), models=[tmp_path], limits=limits)


def as_json(sequence):
    return {"sound": sequence.columns["sound"].cells(), "speed": sequence.columns["speed"].tolist()}


def test_a_model_describes_itself(api):
    lips = api.get("/v1/spatiotemporal/models/lips").json()
    assert (lips["frame_rate"], lips["delay"], len(lips["outputs"])) == (25, 7, 30)
    assert lips["inputs"][0]["name"] == "phoneme" and "SIL" in lips["inputs"][0]["labels"]


@pytest.mark.parametrize("frames_per_call", [8192, 16])
def test_each_sequence_gets_the_forests_numbers_however_the_work_is_cut(api, forest, monkeypatch, frames_per_call):
    monkeypatch.setattr(prediction, "FRAMES_PER_CALL", frames_per_call)
    data = speech([3, 0, 50, 1, 12], seed=5)
    singles = [data.select(np.arange(5) == index) for index in range(5)]
    answer = api.post(PREDICT, json={"model": "toy", "sequences": list(map(as_json, singles))}).json()
    assert answer["sequences"] == [
        dict(zip(OUTPUTS, forest.predict(one, []).T.tolist(), strict=True)) for one in singles
    ]
    assert answer["warnings"] == []


def test_timed_labels_and_textgrids_are_their_frames(api):
    timed = [
        {"start": start, "end": end, "label": label}
        for start, end, label in [(0.08, 0.16, "B"), (0.16, 0.29, "ih"), (0.29, 0.4, "N")]
    ]
    forms = [{"sequences": [{"Phoneme": TEXTGRID_FRAMES}]}, {"timed_labels": [timed]}, {"textgrids": [TEXTGRID]}]
    frames, *others = (api.post(PREDICT, json={"model": "lips", **form}).json() for form in forms)
    assert len(frames["sequences"][0]["chin_y"]) == 10 and others == [frames, frames]


def test_what_was_worked_around_is_reported_once(api):
    sequence = {"sound": ["B", "ZH"], "speed": [1, None], "pitch": [1, 2]}
    warnings = api.post(PREDICT, json={"model": "toy", "sequences": [sequence] * 2}).json()["warnings"]
    assert [warning["code"] for warning in warnings] == ["unused_column", "unseen_label", "gap"]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"model": "../toy", "sequences": []}, 404, "no model"),
        ({"model": "en-fr", "sequences": []}, 422, "translates text"),
        ({}, 422, "exactly one of"),
        ({"sequences": [], "frame_rate": 30}, 422, "never resampled"),
        ({"sequences": [{"sound": ["B"]}]}, 422, "sequence 1 has no column 'speed'"),
        ({"sequences": [{"sound": ["B"], "speed": []}]}, 422, "'sound' has 1, 'speed' has 0"),
        ({"sequences": [{"sound": ["B"], "speed": ["1,5"]}]}, 422, "takes numbers"),
        ({"sequences": [{"sound": ["B"], "speed": [1e99]}]}, 422, "past the limit"),
        ({"sequences": [{"sound": ["B"], "speed": [10**400]}]}, 422, "finite number"),
        ({"sequences": [{"sound": ["B"], "speed": [float("nan")]}]}, 422, "finite number"),
        ({"sequences": [{"sound": ["B"], "speed": [True]}]}, 422, "finite number"),
        ({"sequences": [{"sound": ["\ud800"], "speed": [1]}]}, 422, "sequences.0.sound.0"),
        ({"sequences": [{"sound": ["B"] * 2, "speed": [1, 1], "frame": [1, 0]}]}, 422, "in order"),
        ({"timed_labels": [[]]}, 422, "one input is a label"),
        ({"sequences": [{}] * 6}, 413, "max_items"),
        ({"sequences": [{"sound": ["B"] * 501, "speed": [1] * 501}]}, 413, "max_frames"),
        ({"model": "lips", "sequences": [{"phoneme": ["B"] * 101}]}, 413, "max_predicted_values"),
        ({"model": "lips", "timed_labels": [[{"start": 0, "end": 1e308, "label": "B"}]]}, 413, "max_frames"),
    ],
)
def test_refusals_name_their_cause(api, body, status, message):
    response = api.post(
        PREDICT, content=json.dumps({"model": "toy", **body}), headers={"content-type": "application/json"}
    )
    assert response.status_code == status and message in response.json()["error"]["message"]


def test_a_refused_message_loses_nothing_and_an_end_starts_afresh(api, forest):
    data = speech([12], seed=6)
    with api.websocket_connect(f"{STREAM}?model=toy") as socket:
        assert socket.receive_json()["delay"] == 7
        for _ in range(2):
            socket.send_json({"frames": as_json(data)})
            first = socket.receive_json()
            for bad in ("{", "", '{"frames": {"sound": ["B"]}}', '{"stop": true}'):
                socket.send_text(bad)
                assert socket.receive_json()["error"]["code"] == "invalid_request"
            socket.send_json({"end": True})
            last = socket.receive_json()
            assert (first["start"], first["end"], last["start"], last["end"]) == (0, False, 5, True)
            assert first["frames"]["open"] + last["frames"]["open"] == forest.predict(data, [])[:, 0].tolist()


@pytest.mark.parametrize(("query", "code"), [("", "invalid_request"), ("?model=none", "unknown_model")])
def test_a_socket_without_a_forest_is_told_and_closed(api, query, code):
    with api.websocket_connect(STREAM + query) as socket:
        assert socket.receive_json()["error"]["code"] == code
        with pytest.raises(WebSocketDisconnect):
            socket.receive_json()


def test_a_real_socket_gives_the_numbers_of_a_post(server):
    whole = server.http.post(PREDICT, json={"model": "lips", "sequences": [{"phoneme": TEXTGRID_FRAMES}]}).json()
    chin = []
    with connect(f"ws://127.0.0.1:{server.port}{STREAM}?model=lips", proxy=None) as socket:
        socket.recv()
        for sent, phoneme in enumerate(TEXTGRID_FRAMES, 1):
            socket.send(json.dumps({"frames": {"phoneme": [phoneme]}, "end": sent == 10}))
            chin += json.loads(socket.recv())["frames"]["chin_y"]
            assert len(chin) == (10 if sent == 10 else max(0, sent - 7))
    assert chin == whole["sequences"][0]["chin_y"]


def test_the_route_does_not_import_numba():
    code = "import sys, service.routes.spatiotemporal; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
