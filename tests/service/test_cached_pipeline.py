import pytest

from models.catalog import Catalog
from models.errors import LimitExceeded
from service.cached_pipeline import CachedPipeline
from service.settings import MEGABYTE, Limits
from service.storage.cache import Cache
from service.storage.store import MemoryStore
from service.text.glossary import Glossary
from service.text.job import Job
from service.text.pipeline import Pipeline
from service.text.report import describe
from tests.service.fakes import InlineEngine, write_fake_model

pytestmark = pytest.mark.anyio

TEXTS = ["The <b title=cat>old</b> cat sleeps. It rains.", "", "Die Kinder spielen heute im großen Garten."]


async def test_a_hit_is_what_the_pipeline_would_give_for_that_job_and_those_models(tmp_path):
    mine = write_fake_model(tmp_path / "mine", "ALORS ")
    cache, both = Cache(MemoryStore(MEGABYTE, 60), "cpu int8"), Catalog([tmp_path])
    uses = [
        (both, Job("en", "fr")),
        (both, Job("fr", "en")),
        (both, Job(None, "fr")),
        (both, Job("en", "fr", format="html")),
        (both, Job("en", "fr", models=[mine])),
        (Catalog([tmp_path], prefer=["mine"]), Job("en", "fr")),
    ]
    unremembered = [
        (both, Job("en", "fr", alignments=True)),
        (both, Job("en", "fr", glossary=Glossary({"rains": "pleut"}))),
    ]
    for engine, some in ((InlineEngine(), uses + unremembered), (None, uses)):
        for catalog, job in some:
            expected = await Pipeline(InlineEngine(), catalog).translate(TEXTS, job)
            found = await CachedPipeline(engine, catalog, Limits(), cache).translate(TEXTS, job)
            assert [describe(*pair, job) for pair in zip(TEXTS, found, strict=True)] == [
                describe(*pair, job) for pair in zip(TEXTS, expected, strict=True)
            ]
        await cache.close()
    with pytest.raises(LimitExceeded):
        await CachedPipeline(None, both, Limits(max_items=2), cache).translate(TEXTS, Job("en", "fr"))
