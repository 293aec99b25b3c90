import numpy as np
import pytest
from llvmlite import binding, ir
from numba import njit

from models.neural.int8 import tiles
from models.neural.int8.format import BLOCK, Quantised
from models.neural.int8.product import Matrix, multiply, tiled, workspace
from models.neural.int8.projection import quantise

INPUTS, OUTPUTS, ROWS = 200, 70, 11


def hard_vectors(count):
    """Noise, and the patterns whose products with each other come nearest to overflowing."""
    vectors = np.random.default_rng(count).standard_normal((count, INPUTS), dtype=np.float32)
    index = np.arange(INPUTS)
    vectors[:8] = [
        index >= 0,
        index < 0,
        index % 4 < 2,
        index % 4 > 1,
        index % 32 < 2,
        index % BLOCK < 10,
        index == 5,
        index % 2,
    ]
    vectors[8:10] = -vectors[[2, 4]]
    return vectors


@pytest.fixture(scope="module")
def case():
    matrix, room = Quantised.of(hard_vectors(OUTPUTS)), workspace(ROWS, INPUTS, OUTPUTS)
    for row, vector in enumerate(hard_vectors(ROWS)):
        quantise(vector, room, row)
    expected = (room.activations[:, :INPUTS].astype(np.int64) - 128) @ matrix.values.T
    return matrix, room, expected


def test_quantising_is_close_and_keeps_the_bounds_that_make_16_bit_sums_exact(case):
    matrix, room, _ = case
    assert (np.abs(matrix.floats() - hard_vectors(OUTPUTS)) <= 0.5001 * matrix.scales[:, None]).all()
    activations = room.activations.astype(np.int64) - 128
    error = np.abs(activations[:, :INPUTS] * room.scales[:, None] - hard_vectors(ROWS))
    assert (error <= 0.5001 * room.scales[:, None]).all()

    weights = np.pad(matrix.values.astype(np.int64), ((0, 0), (0, -INPUTS % BLOCK))).reshape(
        OUTPUTS, -1, BLOCK // 4, 2, 2
    )
    assert np.abs(weights).sum(4).max() * 255 < 2**15
    lane_sums = np.einsum("rbglp,cbglp->rcbl", activations.reshape(ROWS, -1, BLOCK // 4, 2, 2), weights)
    assert 30_000 < np.abs(lane_sums).max() < 2**15


def assert_exact(product, weights, case):
    _, room, expected = case
    for rows in range(1, ROWS + 1):
        room.sums[:] = -1
        product(room.activations, rows, weights, room.sums)
        np.testing.assert_array_equal(room.sums[:rows, :OUTPUTS], expected[:rows])
        assert (room.sums[rows:] == -1).all()


@pytest.mark.parametrize("choice", ["", "library"])
def test_this_processors_product_and_the_librarys_are_exact(case, choice, monkeypatch):
    monkeypatch.setenv("PASSEUR_INT8", choice)
    matrix = Matrix.of(case[0])
    assert_exact(matrix.runnable(njit(lambda a, rows, w, sums: multiply(a, rows, w, sums))), matrix.weights, case)


def vpdpbusd_by_its_definition(builder, sums, activations, weights):
    for byte in range(4):
        left, right = sums.type([24 - 8 * byte] * 16), sums.type([24] * 16)
        unsigned = builder.lshr(builder.shl(activations, left), right)
        sums = builder.add(sums, builder.mul(unsigned, builder.ashr(builder.shl(weights, left), right)))
    return sums


def test_the_vnni_tiles_are_exact_with_their_one_instruction_emulated(case):
    emulated = tiles.VNNI._replace(multiply_add=vpdpbusd_by_its_definition)
    values = np.pad(case[0].values, ((0, 0), (0, -INPUTS % BLOCK)))
    assert_exact(njit(tiled(emulated)), tiles.pack(values, tiles.VNNI), case)


def test_that_instruction_compiles_for_a_processor_that_has_it():
    module, vector = ir.Module(), ir.VectorType(ir.IntType(32), 16)
    function = ir.Function(module, ir.FunctionType(vector, [vector] * 3), "add_products")
    builder = ir.IRBuilder(function.append_basic_block())
    builder.ret(tiles.VNNI.multiply_add(builder, *function.args))
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    parsed = binding.parse_assembly(str(module))
    parsed.verify()
    machine = binding.Target.from_triple("x86_64-unknown-linux-gnu").create_target_machine(cpu="icelake-server")
    assert "vpdpbusd\t%zmm2, %zmm1, %zmm0" in machine.emit_assembly(parsed)
