"""A language pair that a very small network learns in seconds: a few words, translated one by one."""

from random import Random

from models.translator import Direction
from training.neural.job import Job, Limits

EN_FR = Direction("en", "fr")
WORDS = {"cat": "chat", "dog": "chien", "red": "rouge", "sea": "mer", "sun": "soleil", "bread": "pain"}
SHAPES = {
    "residual": {"width": 32, "inner": 32, "heads": 2},
    "sutskever": {"width": 48, "embedding": 16, "embedding_scale": 4},
    "bahdanau": {"width": 32, "embedding": 16, "embedding_scale": 4, "attention": 16, "maxout": 32},
}
RECIPE = {"batch_size": 160, "rate": 0.03, "dropout": 0, "augment": False, "evaluations": 2}


def toy_pairs(count, seed, words=WORDS):
    rng = Random(seed)
    sentences = [rng.sample(list(words), rng.randint(2, 4)) for _ in range(count)]
    return [(" ".join(sentence), " ".join(words[word] for word in sentence)) for sentence in sentences]


def write_pairs(path, pairs):
    path.write_text("en\tfr\n" + "".join(f"{source}\t{target}\n" for source, target in pairs), encoding="utf-8")
    return path


def toy_job(out, form="residual", steps=150, settings=None, words=WORDS, **fields):
    out.parent.mkdir(exist_ok=True)
    corpus = write_pairs(out.parent / "train.tsv", toy_pairs(600, 0, words))
    dev = write_pairs(out.parent / "dev.tsv", toy_pairs(40, 1, words))
    overrides = RECIPE | ({} if "base" in fields else SHAPES[form]) | (settings or {})
    defaults = {"dev": [dev], "overrides": overrides, "limits": Limits(steps=steps), "arithmetic": "float32"}
    return Job(form, [corpus], EN_FR, out, **{"device": "cpu", **defaults, **fields})


def toy_arguments(job):
    """The same job, as words for the command line."""
    settings = [f"--set={name}={value}" for name, value in job.overrides.items()]
    paths = [job.corpus[0], "--dev", job.dev[0], "--out", job.out]
    fixed = ["--source=en", "--target=fr", "--device=cpu", "--precision=float32"]
    return ["train", job.kind, *map(str, paths), *fixed, f"--steps={job.limits.steps}", *settings]
