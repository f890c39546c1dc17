"""Replacing each call of a model's local functions with the function's body."""

from collections.abc import Sequence
from functools import cache

import onnx
import onnx.inliner

from ringjump_lit.core.formatting import escape_unprintable

MAX_INLINED_NODE_COUNT = 1_000_000


def _count_inlined_nodes(model: onnx.ModelProto) -> int:
    """Return the node count after inlining, which can be exponential in the depth of the calls."""
    bodies = {(function.domain, function.name, function.overload): function.node for function in model.functions}

    @cache
    def count_body_nodes(key: tuple[str, str, str]) -> int:
        return count_nodes(bodies.get(key, ()))

    def count_nodes(nodes: Sequence[onnx.NodeProto]) -> int:
        direct_count = sum(1 + count_body_nodes((node.domain, node.op_type, node.overload)) for node in nodes)
        return direct_count + sum(count_nodes(attribute.g.node) for node in nodes for attribute in node.attribute)

    return count_nodes(model.graph.node)


def inline_functions(model: onnx.ModelProto) -> onnx.ModelProto:
    """Return `model` without local functions. Raise ValueError if they are invalid or expand too far."""
    try:
        if (node_count := _count_inlined_nodes(model)) > MAX_INLINED_NODE_COUNT:
            raise ValueError(f"they expand to {node_count:,} nodes; the limit is {MAX_INLINED_NODE_COUNT:,}")
        return onnx.inliner.inline_local_functions(model)
    except RecursionError:
        cause = "they are recursive, or nested too deeply"
    except (ValueError, RuntimeError, onnx.checker.ValidationError) as error:
        cause = escape_unprintable(str(error))
    raise ValueError(f"cannot inline the model's local functions: {cause}")
