"""The ONNX operators that are not layers, grouped by their effect on a feature map."""

from collections.abc import Iterable

from ringjump_lit.planner.onnx.tensors import Operator

_ELEMENTWISE = """
    Abs Acos Acosh Add And Asin Asinh Atan Atanh BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor
    Cast CastLike Ceil Celu Clip Cos Cosh DequantizeLinear Div Dropout Elu Equal Erf Exp Expand
    Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Less
    LessOrEqual Log Max Mean Min Mish Mod Mul Neg Not Or Pow PRelu QuantizeLinear Reciprocal Relu
    Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Sub Sum Swish Tan Tanh
    ThresholdedRelu Tile Where Xor
"""
_REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"
_SOFTMAXES = {"Softmax", "LogSoftmax", "Hardmax"}
_LAYER_NORMS = {"LayerNormalization", "RMSNormalization"}
_GLOBAL_POOLS = {"GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"}
_SPATIAL_NORMS = {"InstanceNormalization", "GroupNormalization"}
_OTHER_NORMS = {"BatchNormalization", "DynamicQuantizeLinear", "LpNormalization", "LRN", "MeanVarianceNormalization"}

ELEMENTWISE = set(_ELEMENTWISE.split())
RESHAPING = {"Reshape", "Flatten", "Squeeze", "Unsqueeze"}
REDUCING = {"ArgMax", "ArgMin", *_GLOBAL_POOLS, *(f"Reduce{suffix}" for suffix in _REDUCTIONS.split())}
# These keep their input's shape, but each output depends on all values along some axes.
NORMALISING = _SOFTMAXES | _LAYER_NORMS | _SPATIAL_NORMS | _OTHER_NORMS


def get_reduced_axes(op: Operator, rank: int) -> Iterable[int]:
    """Return the axes along which `op`, a reduction or a normalisation, combines values."""
    if op.type in _GLOBAL_POOLS | _SPATIAL_NORMS:
        return range(2, rank)
    if op.type in _LAYER_NORMS or (op.type in _SOFTMAXES and op.opset < 13):
        return range(op.get_parameter("axis", default=-1 if op.type in _LAYER_NORMS else 1) % rank, rank)
    match op.type:
        case "BatchNormalization":
            return range(2, rank) if op.get_parameter("training_mode") else []
        case "LRN":
            return [1]
        case "ArgMax" | "ArgMin":
            return [op.get_parameter("axis", default=0)]
        case "MeanVarianceNormalization":
            return list(op.get_parameter("axes", default=[0, 2, 3]))
    if op.type in {*_SOFTMAXES, "LpNormalization"}:
        return [op.get_parameter("axis", default=-1)]
    return op.get_parameter("axes", 1) or ([] if op.get_parameter("noop_with_empty_axes") else range(rank))
