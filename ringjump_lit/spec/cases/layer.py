"""The arguments of a case of the `layers` or `transposed` tier."""

from typing import Any, NamedTuple

from ringjump_lit.api.conv_layer import conv_layer, conv_transpose_layer
from ringjump_lit.core.problem import group_weights
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.cases.sizes import LayerSizes, build_layer_axis, generate_exact_values, get_output_padding

Pair = tuple[int, int]


def convert_to_lists(array: Float64Array) -> Any:
    """Return `array` as lists, of ints if all its elements are exact integers."""
    is_integer = (abs(array) < 2**53).all() and not (array % 1).any()
    return (array.astype(int) if is_integer else array).tolist()


class LayerCall(NamedTuple):
    """The arguments of either layer. `output_padding` is None unless the layer is transposed."""

    x: Float64Array
    weight: Float64Array
    bias: Float64Array | None = None
    stride: Pair = (1, 1)
    padding: tuple[Pair, Pair] = ((0, 0), (0, 0))
    dilation: Pair = (1, 1)
    groups: int = 1
    output_padding: Pair | None = None

    @property
    def transposed(self) -> bool:
        return self.output_padding is not None

    @property
    def keywords(self) -> dict[str, Any]:
        """The arguments that are passed by name."""
        keywords = {"stride": self.stride, "padding": self.padding, "dilation": self.dilation, "groups": self.groups}
        return keywords | {"output_padding": self.output_padding} if self.transposed else keywords

    @property
    def sizes(self) -> LayerSizes:
        axes = (
            ConvAxis(self.x.shape[2 + i], self.weight.shape[2 + i], self.stride[i], before, after, self.dilation[i])
            for i, (before, after) in enumerate(self.padding)
        )
        rows, columns = (build_layer_axis(a, self.transposed, n) for a, n in zip(axes, self.output_padding or (0, 0)))
        counts = len(self.weight) // self.groups, self.weight.shape[1]
        in_count, out_count = counts if self.transposed else counts[::-1]
        bias = int(self.bias is not None)
        return LayerSizes(self.transposed, rows, columns, len(self.x), self.groups, in_count, out_count, bias)

    def compute_expected(self) -> Float64Array:
        """Return the correct output. The NumPy engine compiles nothing, and plans a new shape fastest."""
        layer = conv_transpose_layer if self.transposed else conv_layer
        output: Float64Array = layer(self.x, self.weight, self.bias, **self.keywords, engine="numpy")
        return output

    def get_sum_operands(self) -> tuple[Float64Array, Float64Array, Float64Array | None]:
        """Return the input, a row of weights for each output channel, and the bias."""
        grouped = group_weights(self.weight, self.groups, self.transposed)
        return self.x, grouped.reshape(grouped.shape[0] * grouped.shape[1], -1), self.bias

    def serialize_arguments(self) -> dict[str, Any]:
        """Return the arguments as plain data, under their names in case files and requests."""
        bias = None if self.bias is None else convert_to_lists(self.bias)
        return {"x": convert_to_lists(self.x), "weight": convert_to_lists(self.weight), "bias": bias} | self.keywords


def generate_layer_call(sizes: LayerSizes) -> LayerCall:
    """Return the call with these `sizes`, and the values that they seed."""
    y, x = sizes.axes
    stride, dilation = (y.stride, x.stride), (y.dilation, x.dilation)
    padding = (y.pad_before, y.pad_after), (x.pad_before, x.pad_after)
    output_padding = (get_output_padding(y), get_output_padding(x)) if sizes.transposed else None
    return LayerCall(*generate_exact_values(sizes), stride, padding, dilation, sizes.groups, output_padding)
