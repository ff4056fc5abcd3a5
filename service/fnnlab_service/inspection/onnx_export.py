"""A model as an ONNX graph, from features in original units to probabilities or a value."""

import json
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.encoding import Encoding

OPSET, IR_VERSION = 17, 8
OPERATORS = {name: each.onnx for name, each in ACTIVATIONS.items() if each.onnx}
OPERATORS["softmax"] = "Softmax", {"axis": 1}


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Add a node, and return the name of its result. An array becomes a constant."""
        names = []
        for each in inputs:
            if not isinstance(each, str):
                self.constants.append(numpy_helper.from_array(each, f"c{len(self.constants)}"))
            names.append(each if isinstance(each, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return f"n{len(self.nodes) - 1}"


def to_onnx(model: FittedModel) -> bytes:
    chosen = model.network.examples.selection  # which refuses any other kind
    graph, described = Graph(), model.describe()
    dtype = np.dtype(model.spec.dtype)
    signal = _encode(graph, model.examples.encoding, chosen.filling, dtype)
    for layer in described["layers"]:
        signal = graph.add("Gemm", signal, layer["weights"], layer["bias"], transB=1)
        operator, attributes = OPERATORS[layer["activation"]]
        signal = graph.add(operator, signal, **attributes)
    if model.spec.architecture.output == "sigmoid":
        signal = graph.add("Concat", graph.add("Sub", np.ones(1, "f4"), signal), signal, axis=1)
    if scaling := described["target_scaling"]:
        signal = graph.add("Mul", signal, scaling["scale"].astype(dtype))
        signal = graph.add("Add", signal, scaling["offset"].astype(dtype))
    graph.nodes[-1].output[0] = "outputs"

    def port(name: str, kind: int, width: int) -> list[Any]:
        return [helper.make_tensor_value_info(name, kind, ["rows", width])]

    ports = (
        port("inputs", _input_type(model), len(chosen.features)),
        port(
            "outputs",
            helper.np_dtype_to_tensor_dtype(dtype),
            len(chosen.classes) or model.examples.layer_sizes[-1],
        ),
    )
    exported = helper.make_model(
        helper.make_graph(graph.nodes, "fnnlab", *ports, graph.constants),
        producer_name="fnnlab",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    categories = {column.name: column.labels for column in chosen.features if column.labels}
    facts = {"features": model.spec.features, "categories": categories, "classes": chosen.classes}
    helper.set_model_props(exported, {name: json.dumps(value) for name, value in facts.items()})
    return bytes(exported.SerializeToString())


def _input_type(model: FittedModel) -> int:
    """float32, unless that would blur a feature, as it does a Unix time."""
    rows, spread = model.chosen.inputs, np.ptp(model.chosen.inputs, axis=0)
    with np.errstate(over="ignore"):
        blur = np.abs(rows - rows.astype(np.float32)).max(axis=0)
    return int(
        TensorProto.DOUBLE if ((blur > 1e-5 * spread) & (spread > 0)).any() else TensorProto.FLOAT
    )


def _encode(
    graph: Graph, encoding: Encoding, filling: np.ndarray | None, dtype: np.dtype[Any]
) -> str:
    """`Selection.filled` and `Encoding.apply`, in ONNX's operators."""
    x = graph.add("Cast", "inputs", to=TensorProto.DOUBLE)
    if filling is not None:
        x = graph.add("Where", graph.add("IsNaN", x), filling, x)
    x = graph.add("Gather", x, encoding.sources.astype("i8"), axis=1)
    is_number = np.isnan(encoding.categories)
    if not is_number.all():
        marked = graph.add("Equal", x, encoding.categories)
        x = graph.add("Where", is_number, x, graph.add("Cast", marked, to=TensorProto.DOUBLE))
    x = graph.add("Sub", x, encoding.scaling.offset)
    x = graph.add(
        "Cast",
        graph.add("Div", x, encoding.scaling.scale),
        to=helper.np_dtype_to_tensor_dtype(dtype),
    )
    pieces = [x]
    for degree in sorted(set(map(len, encoding.products))):
        terms = np.array([term for term in encoding.products if len(term) == degree], "i8")
        factors = graph.add("Gather", x, terms, axis=1)
        pieces.append(graph.add("ReduceProd", factors, axes=[2], keepdims=0))
    if encoding.sines:
        chosen = graph.add("Gather", x, np.array(encoding.sines, "i8"), axis=1)
        pieces.append(graph.add("Sin", graph.add("Mul", chosen, np.array(np.pi, dtype))))
    return graph.add("Concat", *pieces, axis=1)
