"""The family of networks, by shape."""

from models.neural.bahdanau import BahdanauNetwork
from models.neural.network import Network
from models.neural.residual import ResidualNetwork
from models.neural.settings import Shape
from models.neural.sutskever import SutskeverNetwork


def build_network(shape: Shape, dropout: float = 0.0) -> Network:
    match shape.form:
        case "residual":
            return ResidualNetwork(shape, dropout)
        case "sutskever":
            return SutskeverNetwork(shape, dropout)
        case "bahdanau":
            return BahdanauNetwork(shape, dropout)
