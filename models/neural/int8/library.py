"""The int8 product through ONNX Runtime, for processors that our tiles do not cover, such as Arm."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper


class LibraryProduct:
    def __init__(self, values: NDArray[np.int8]) -> None:
        outputs, inputs = values.shape
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["activations", "weights", "offset"], ["sums"])],
            "product",
            [helper.make_tensor_value_info("activations", TensorProto.UINT8, ["rows", inputs])],
            [helper.make_tensor_value_info("sums", TensorProto.INT32, ["rows", outputs])],
            [numpy_helper.from_array(values.T, "weights"), numpy_helper.from_array(np.array(128, np.uint8), "offset")],
        )
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 13)])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # an arena for each of dozens of matrices would add up
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def multiply(self, activations: NDArray[np.uint8], sums: NDArray[np.int32]) -> None:
        [product] = self._session.run(None, {"activations": activations})
        sums[:, : product.shape[1]] = product
