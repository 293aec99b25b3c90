"""The family of networks, by shape."""

from models.neural.network import Network
from models.neural.residual import ResidualNetwork
from models.neural.settings import Shape


def build_network(shape: Shape, dropout: float = 0.0) -> Network:
    return ResidualNetwork(shape, dropout)
