"""The planner's notation and argument validation."""

import pytest
from plan_command import run_plan

from ringjump_lit.networks import network
from ringjump_lit.stacks import Branches, Layer, plan


def test_notation_round_trips_through_str():
    text = "k3x1s2p0+1x2d2x3ceil k3s1psamereflect t4s2p1o1 u1.5x2linear crop1+2s2"
    assert " ".join(map(str, network(text))) == text


def test_layer_objects_and_notation_give_equal_plans():
    layers = [Layer(3, 2, ((0, 1), 1)), Branches([[Layer(3, padding="same", dilation=2)], []])]
    assert plan(layers, 20) == plan("k3s2p0+1x1 (k3d2psame | )", 20) != plan(layers, 21)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["(k3 | )", "--size", 9], "height is 9 from one branch and 7 from another"),
        (["(k3", "--size", 9], "no closing parenthesis"),
        (["k3 | k3", "--size", 9], "no opening parenthesis"),
        (["(" * 999, "--size", 9], "nested more than"),
        (["k3s2s2", "--size", 9], "unknown token 'k3s2s2'"),
        (["t3s1o5", "--size", 8], "output_padding of layer 1 is 5"),
        (["u0", "--size", 9], "scale is"),
        (["crop5", "--size", 9], "gives an empty output"),
        (["u9999999", "--size", 9], "the limit for each is"),
        (["t9999999", "--size", 1], "the limit is"),
        (["k3"], "--size"),
        (["k2s2 k2s2 k3", "--size", 9], "layer 3 (k3s1p0): input height 2"),
        (["t2p5", "--size", 3], "layer 1 (t2s1p5): input height 3 gives an empty output"),
        (["resnet", "--size", 9], "unknown token 'resnet'"),
        (["k3s0", "--size", 9], "stride of layer 1 is 0"),
        (["k3", "--size", 10**10], "the limit is 10,000,000"),
        (["k3", "--size", -1], "--size"),
        (["k3d2", "--size", 9, "--to", 3], "only its kernel"),
        (["k3", "--size", 9, "-o", "plan.txt"], "cannot be saved as '.txt'"),
    ],
)
def test_invalid_arguments_give_a_one_line_error(arguments, message):
    run = run_plan(*arguments)
    assert run.exit_code > 0 and not run.stdout
    assert message in run.stderr and run.stderr.count("\n") == 1


def test_onnx_is_required_only_for_models(python):
    script = """
        import sys
        sys.modules["onnx"] = sys.modules["torch"] = None
        from ringjump_lit.stacks import plan
        plan("unet", 572).figure
        try:
            plan("model.onnx")
        except ValueError as error:
            print(error)
    """
    assert "pip install onnx" in python(script)


@pytest.mark.parametrize("layers", [3, None, [3, 2], ["k3"], b"k3"])
def test_invalid_layers_argument_raises_type_error(layers):
    with pytest.raises(TypeError, match="give"):
        plan(layers, 8)
