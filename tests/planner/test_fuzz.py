"""Random, mutated and oversized input gives a plan or a one-line error, with no traceback."""

import json
import random
from collections import Counter

import pytest
from onnx_models import build_model, export_module
from plan_command import run_plan

from ringjump_lit.stacks import plan

NUMBERS = ["0", "1", "1", "2", "2", "3", "3", "7", "4097", "999999999"]
TOKENS = ["k#", "k#s#p#", "k#x#d#psame", "k#s#p#+#ceilwrap", "t#s#", "t#s#p#o#", "u#", "u#.#cubic", "crop#s#"]
TOKENS += ["(k#psame | )", "(k#s# u# | u1.#)", "unet"]


def get_exit_code(*arguments):
    """Return the exit code, having checked that the output is JSON or one line of error."""
    result = run_plan("--json", *arguments)
    assert result.stderr.count("\n") == (result.exit_code != 0), arguments
    if result.exit_code == 0:
        assert json.loads(result.stdout)["layers"]
    return result.exit_code


def test_random_notation_gives_a_plan_or_an_error():
    generator, exit_codes = random.Random(0), Counter()
    for _ in range(150):
        template = " ".join(generator.choices(TOKENS, k=generator.randint(1, 3)))
        characters = [generator.choice(NUMBERS) if character == "#" else character for character in template]
        if generator.random() < 0.3:
            characters[generator.randrange(len(characters))] = generator.choice("(|)x.+ \0٣²")
        exit_codes[get_exit_code("".join(characters), "--size", generator.choice([1, 9, 32]))] += 1
    assert min(exit_codes[0], exit_codes[1]) > 20


@pytest.mark.slow
@pytest.mark.needs("onnx", "torch")
def test_mutated_and_truncated_exports_give_a_plan_or_an_error(tmp_path):
    from torch import nn

    # The weights of the second convolution are large enough for `strip_weights` to remove.
    layers = [nn.Conv2d(1, 8, 3, padding=1, padding_mode="reflect"), nn.Conv2d(8, 16, 3, 2), nn.PixelShuffle(2)]
    module = nn.Sequential(*layers, nn.Upsample(scale_factor=1.5), nn.Flatten())
    for parameter in module.parameters():
        nn.init.zeros_(parameter)
    original = export_module(module, (12, 12)).SerializeToString()
    offsets = [offset for offset, byte in enumerate(original) if byte]
    generator, exit_codes, path = random.Random(0), Counter(), tmp_path / "model.onnx"
    for _ in range(200):
        offset, byte = generator.choice(offsets), bytes([generator.choice([0, 1, 2, 127, 128, 255])])
        path.write_bytes(original[:offset] + generator.choice([b"", *[byte + original[offset + 1 :]] * 4]))
        exit_codes[get_exit_code(path, "--size", generator.choice([12, 20]))] += 1
    assert min(exit_codes[0], exit_codes[1]) > 20


@pytest.mark.parametrize(
    ("text", "size", "message"),
    [
        pytest.param("u3205cubic k100000pfull", 9, "taps; the limit is", id="kernel after upsampling"),
        pytest.param("(k1s2 | crop0+3000000)", 6_000_000, "taps; the limit is", id="join of unequal strides"),
        pytest.param("k1s999999999 " * 40 + "u3 t3s7", 1, "total stride above", id="total stride"),
        pytest.param("u0.5", 10**400, "the limit is 10,000,000", id="size"),
    ],
)
def test_oversized_networks_are_rejected(text, size, message):
    with pytest.raises(ValueError, match=message):
        plan(text, size)


def test_pixel_masks_of_a_join_are_limited(monkeypatch):
    text = "(" + "|".join(f"crop{index}+{19 - index}" for index in range(20)) + ")"
    assert plan(text, 60).last.size == (41, 41)
    monkeypatch.setattr("ringjump_lit.planner.receptive_field.MAX_MASK_BYTES", 1000)
    with pytest.raises(ValueError, match="pixel masks exceed 1,000 bytes"):
        plan(text, 60)


def test_search_for_clean_sizes_is_limited(monkeypatch):
    assert plan("k1psame k50s50", 125).clean_sizes[0] == [100, 150]
    monkeypatch.setattr("ringjump_lit.planner.shape_inference.MAX_SEARCH_LAYER_COUNT", 20)
    assert plan("k1psame k50s50", 125).clean_sizes[0] == []


@pytest.mark.needs("onnx")
@pytest.mark.parametrize(
    ("bodies", "message"),
    [
        (["q = mine.f0 (p)"], "recursive"),
        (["q = mine.f1 (p, p)", "q = Relu (p)"], "cannot inline"),
        ([f"r = mine.f{depth} (p) q = mine.f{depth} (r)" for depth in range(1, 21)], "nodes; the limit is"),
        (["q = mine.f1 (p)", "q = MaxPool <kernel_shape=[2,2]> (p)"], None),
    ],
)
def test_local_functions_are_inlined_or_rejected(bodies, message):
    import onnx.parser

    onnx_model = build_model("a = mine.f0 (x) y = Conv (a, w)")
    for index, body in enumerate(bodies):
        header = '<domain: "mine", opset_import: ["" : 19, "mine" : 1]>'
        onnx_model.functions.append(onnx.parser.parse_function(f"{header} f{index} (p) => (q) {{ {body} }}"))
    if message:
        with pytest.raises(ValueError, match=message):
            plan(onnx_model)
    else:
        assert plan(onnx_model).last.size == (6, 6)


@pytest.mark.needs("onnx")
@pytest.mark.parametrize(
    "constant",
    [
        "c = Conv <strides=[99999,99999], pads=[20000,20000,0,0]> (w, w)",
        "c = If (yes) <then_branch = t () => (float[1] r) {r = Constant <value_floats=[1.0]> ()}, "
        "else_branch = e () => (float[1] n) {n = Constant <value_floats=[2.0]> ()}>",
    ],
)
def test_constant_operators_of_unbounded_cost_are_not_evaluated(constant, monkeypatch):
    evaluated = []
    monkeypatch.setattr("onnx.reference.ReferenceEvaluator", lambda node, opsets: evaluated.append(node.op_type))
    result = plan(build_model(f"{constant} a = Conv (x, w) y = Add (a, c)", yes=True))
    assert (result.last.size, evaluated) == ((7, 7), [])


@pytest.mark.needs("onnx")
def test_operator_without_inputs_is_reported_as_unsupported():
    result = plan(build_model("a = Conv (x, w) s = Shape () y = Reshape (a, s)"))
    assert result.unfollowed == ["Shape at s: the attributes or inputs are not valid ONNX"]


@pytest.mark.slow
@pytest.mark.needs("onnx")
def test_file_of_spaces_is_rejected_at_the_field_limit(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b" " * 3_000_000)
    with pytest.raises(ValueError, match=r"not an ONNX model \(a message has more than 1,000,000 fields"):
        plan(tmp_path / "model.onnx")
