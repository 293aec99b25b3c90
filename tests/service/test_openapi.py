"""The whole OpenAPI spec against a real server with the bundled models."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
# Drawn at random, these would never name a language or a model, and no request would reach a worker.
KNOWN = {"source": "en", "target": "fr", "model": "en-fr", "rescore_with": "en-fr"}


@pytest.fixture(scope="module")
def spec(server):
    return server.http.get("/openapi.json").json()


def test_every_v1_request_has_examples_that_work(server, spec):
    posts = {path: methods["post"] for path, methods in spec["paths"].items() if "post" in methods and "/v1/" in path}
    assert len(posts) >= 4
    del posts["/v1/translate/file"], posts["/v1/translate/file/stream"]  # uploads, which have no example
    del posts["/v1/phrases"]  # it needs a phrase-based model, and none is bundled
    for path, operation in posts.items():
        name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        for example in spec["components"]["schemas"][name]["examples"]:
            response = server.http.post(path, json=example)
            assert response.status_code == 200, (path, response.text)


@pytest.mark.parametrize("mode", GenerationMode)
def test_no_request_gets_a_500_or_an_undocumented_answer(server, spec, mode):
    for result in schemathesis.openapi.from_dict(spec).get_all_operations():
        operation = result.ok()
        if operation.body or (operation.path_parameters and mode.is_positive):  # no string in a path is invalid

            @settings(max_examples=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(mode))
            def ask(case):
                if isinstance(case.body, dict):
                    known = {"model": "lips"} if "spatiotemporal" in case.path else KNOWN
                    case.body.update({key: known[key] for key in known if isinstance(case.body.get(key), str)})
                case.call_and_validate(server.url, checks=CHECKS)

            ask()
    assert server.metric("passeur_worker_restarts_total") == 0
