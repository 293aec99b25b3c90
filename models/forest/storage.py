"""A forest's arrays in its artifact (docs/spatiotemporal.md)."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from models.arrays import Bits, Floats
from models.artifact import Artifact
from models.errors import BadArtifact
from models.forest.schema import Schema
from models.forest.trees import Trees

TREES = "trees.safetensors"
_TYPES = {"share": "f4", "threshold": "f4", "right_labels": "u1", "gap_goes_right": "?", "gain": "f4", "means": "f4"}


def write_trees(folder: Path, trees: Trees, compact: bool) -> None:
    save_file(trees._asdict() | (_quantise(trees.means) if compact else {}), folder / TREES)


def read_trees(artifact: Artifact, schema: Schema) -> Trees:
    try:
        arrays = load_file(artifact.path / TREES)
        if "means_step" in arrays:
            arrays["means"] = _restore(arrays)
        trees = Trees(*(np.require(arrays[name], _TYPES.get(name, "u4"), ["C", "A", "W"]) for name in Trees._fields))
        if not _is_sound(trees, schema):
            raise ValueError("its trees do not fit its settings")
    except (OSError, SafetensorError, LookupError, ValueError) as error:
        raise BadArtifact(f"model '{artifact.name}' has a damaged {TREES}: {error}") from error
    return trees


def as_compacted(trees: Trees) -> Trees:
    """The trees as they will be read from a compact file."""
    return trees._replace(means=_restore(_quantise(trees.means)))


def _restore(arrays: Mapping[str, Floats | Bits]) -> Floats:
    return np.asarray(arrays["means"] * arrays["means_step"] + arrays["means_least"], dtype=np.float32)


def _quantise(means: Floats) -> dict[str, Floats | Bits]:
    """A byte for each value, in 255 steps from its least to its greatest over all leaves."""
    least = means.min(axis=0)
    step = np.maximum((means.max(axis=0) - least) / 255, np.finfo(np.float32).tiny)
    return {"means": np.rint((means - least) / step).astype(np.uint8), "means_least": least, "means_step": step}


def _is_sound(trees: Trees, schema: Schema) -> bool:
    """The kernels check no index, so every one is checked here."""
    nodes = len(trees.left)
    by_node = (trees.left, trees.feature, trees.threshold, trees.gap_goes_right, trees.leaf, trees.size, trees.gain)
    inner = np.flatnonzero(trees.left)
    label_columns = [index for index, column in enumerate(schema.inputs) if column.labels is not None]
    return bool(
        all(array.shape == (nodes,) for array in by_node)
        and trees.root.shape == trees.share.shape == (len(trees.root),)
        and trees.right_labels.shape == (nodes, (schema.most_labels + 7) // 8)
        and trees.means.shape[1:] == (len(schema.outputs) * schema.windows.output,)
        and trees.root.max() < nodes
        and trees.left.max() < max(nodes - 1, 1)
        and (trees.left[inner] > inner).all()
        and trees.leaf.max() < len(trees.means)
        and trees.feature.max() <= max(schema.features())
        and np.isin(trees.feature[np.isnan(trees.threshold)] % schema.frame_width, label_columns).all()
    )
