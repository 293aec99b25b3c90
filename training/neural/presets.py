"""Sizes and recipes by name, and the choice among them when the user makes none."""

from collections.abc import Mapping

from pydantic import BaseModel, ValidationError

from models.artifact import Artifact
from models.errors import InvalidInput
from models.neural.settings import BahdanauShape, NeuralSettings, ResidualShape, Shape, SutskeverShape
from training.neural.job import Form, Job, Limits
from training.neural.recipe import Recipe


class Plan(BaseModel, frozen=True, extra="forbid"):
    """Until the pieces are learnt, the shape's vocabularies are upper bounds."""

    shape: Shape
    recipe: Recipe

    def limits(self, asked: Limits, pairs: int) -> Limits:
        """Time to spare may triple the usual epochs; many more would only overfit."""
        if asked.epochs or asked.steps:
            return asked
        usual = min(60, max(8, round(400_000 / pairs)))
        return asked._replace(epochs=self.recipe.epochs or usual * (3 if asked.minutes else 1))


_TINY = Recipe(rate=8e-3, batch_size=700)
_SMALL = Recipe(rate=6e-3, batch_size=1500, weight_decay=0.1, dropout=0.15)
_MEDIUM = Recipe(rate=3e-3, batch_size=8000, warmup_steps=200)
_BUNDLED = Recipe(rate=2e-3, batch_size=32000, warmup_steps=200, dropout=0.08)
_AS_PUBLISHED = {"batch_unit": "sentences", "augment": False} | dict.fromkeys(
    ("warmup_steps", "weight_decay", "dropout", "label_smoothing", "patience"), 0
)
_SUTSKEVER = Recipe.model_validate(
    {"optimiser": "sgd", "rate": 0.7, "schedule": "halving", "epochs": 7.5, "batch_size": 128, "clip_norm": 5}
    | {"initial_range": 0.08, **_AS_PUBLISHED}
)
_BAHDANAU = Recipe.model_validate(
    {"optimiser": "adadelta", "rate": 1, "schedule": "constant", "epochs": 5, "batch_size": 80, **_AS_PUBLISHED}
)
_FINE_TUNING = Recipe(optimiser="adam", rate=2e-4, batch_size=600, weight_decay=0, evaluations=2)


def _residual(vocabulary: int, width: int, encoder_layers: int, decoder_layers: int) -> ResidualShape:
    return ResidualShape(
        vocabulary=vocabulary,
        width=width,
        inner=2 * width,
        heads=width // 64,
        encoder_layers=encoder_layers,
        decoder_layers=decoder_layers,
    )


def _bahdanau(vocabulary: int, width: int) -> BahdanauShape:
    return BahdanauShape(
        vocabulary=vocabulary,
        embedding=width,
        embedding_scale=width**0.5,
        width=width,
        attention=width // 2,
        maxout=width,
    )


def _sutskever(vocabulary: int, width: int, layers: int) -> SutskeverShape:
    return SutskeverShape(
        vocabulary=vocabulary, embedding=width // 2, embedding_scale=(width // 2) ** 0.5, width=width, layers=layers
    )


PRESETS: dict[Form, dict[str, Plan]] = {
    "residual": {
        "tiny": Plan(shape=_residual(2000, 128, 1, 1), recipe=_TINY),
        "small": Plan(shape=_residual(4000, 192, 2, 1), recipe=_SMALL),
        "medium": Plan(shape=_residual(8000, 384, 3, 2), recipe=_MEDIUM),
        "base": Plan(shape=_residual(16000, 512, 4, 2), recipe=_BUNDLED),
    },
    "bahdanau": {
        "tiny": Plan(shape=_bahdanau(2000, 128), recipe=_TINY),
        "small": Plan(shape=_bahdanau(4000, 256), recipe=_SMALL),
        "medium": Plan(shape=_bahdanau(16000, 512), recipe=_MEDIUM),
        "paper": Plan(
            shape=BahdanauShape(
                vocabulary=30_000, source_vocabulary=30_000, embedding=620, width=1000, attention=1000, maxout=500
            ),
            recipe=_BAHDANAU,
        ),
    },
    "sutskever": {
        "tiny": Plan(shape=_sutskever(2000, 192, 1), recipe=_TINY),
        "small": Plan(shape=_sutskever(4000, 256, 2), recipe=_SMALL),
        "medium": Plan(shape=_sutskever(16000, 512, 3), recipe=_MEDIUM),
        "paper": Plan(
            shape=SutskeverShape(vocabulary=80_000, source_vocabulary=160_000, embedding=1000, width=1000, layers=4),
            recipe=_SUTSKEVER,
        ),
    },
}


def choose_plan(job: Job, pairs: int, on_gpu: bool) -> Plan:
    plan = _fine_tuning_plan(job, job.base, pairs) if job.base else _preset(job, pairs, on_gpu)
    if job.limits.minutes and not on_gpu:  # evaluations must not eat a short budget
        affordable = max(100, round(job.limits.minutes * (100 if job.base else 250)))
        plan = _override(plan, {"dev_pairs": min(plan.recipe.dev_pairs, affordable)})
    return _override(plan, job.overrides)


def _fine_tuning_plan(job: Job, base: Artifact, pairs: int) -> Plan:
    shape = base.settings(NeuralSettings).network
    if fixed := sorted(job.overrides.keys() & type(shape).model_fields.keys()):
        raise InvalidInput(f"a fine-tuned model keeps the shape of '{base.name}', so {fixed[0]} cannot be set")
    return _override(Plan(shape=shape, recipe=_FINE_TUNING), {"epochs": min(10, max(2, round(4000 / pairs)))})


def _preset(job: Job, pairs: int, on_gpu: bool) -> Plan:
    presets, name = PRESETS[job.form], job.preset or _size_for(job, pairs, on_gpu)
    if name not in presets:
        raise InvalidInput(f"this network has no preset '{name}'; its presets are: {', '.join(presets)}")
    return presets[name]


def _size_for(job: Job, pairs: int, on_gpu: bool) -> str:
    """A larger network needs both more pairs and more arithmetic before it overtakes a smaller one."""
    minutes = job.limits.minutes or float("inf")
    if pairs < 10_000 or (not on_gpu and minutes < 3):
        return "tiny"
    if pairs < 200_000 or (not on_gpu and minutes < 600):
        return "small"
    return "base" if on_gpu and pairs >= 1_000_000 and job.form == "residual" else "medium"


def _override(plan: Plan, overrides: Mapping[str, str | float]) -> Plan:
    shape, recipe = plan.shape.model_dump(), plan.recipe.model_dump()
    names = [name for name in (*shape, *recipe) if name != "form"]
    for name, value in overrides.items():
        if name not in names:
            raise InvalidInput(f"there is no setting '{name}'; the settings are: {', '.join(names)}")
        (shape if name in shape else recipe)[name] = value
    try:
        return Plan.model_validate({"shape": shape, "recipe": recipe})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInput(f"bad setting ({problem['loc'][-1]}): {problem['msg']}") from error
