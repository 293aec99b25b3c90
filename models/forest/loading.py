"""From an artifact to a forest."""

import numpy as np

from models.artifact import Artifact
from models.forest.model import Forest
from models.forest.schema import schema_of
from models.forest.storage import read_trees


def load(artifact: Artifact) -> Forest:
    schema = schema_of(artifact)
    artifact.verify()
    forest = Forest(schema, read_trees(artifact, schema))
    forest.predict_encoded(np.zeros((1, schema.frame_width), np.float32), np.array([1]))  # compile the kernel now
    return forest
