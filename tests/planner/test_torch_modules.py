"""Planning PyTorch modules and their exports, against PyTorch's gradients."""

import pytest
from onnx_models import export_module

from ringjump_lit.stacks import plan

pytestmark = pytest.mark.needs("onnx")


@pytest.mark.needs("torch")
def test_exported_random_networks_match_pytorch_sizes_and_gradients():
    from random_networks import RandomNetwork, compute_gradient_mask

    compared_count = 0
    for module in map(RandomNetwork, range(1000, 1080)):
        try:
            size, seen = compute_gradient_mask(module, module.size)
            from_notation = plan(module.text, module.size)
        except RuntimeError, ValueError:
            continue
        if module.text.count(" ") > 1:
            result = plan(export_module(module, module.size))
            assert not result.unfollowed, module.text
            assert (result.last.size, result.unseen_mask().tolist()) == (size, (~seen).tolist())
            assert result.last.receptive_field == from_notation.last.receptive_field, module.text
            compared_count += 1
    assert compared_count > 40


@pytest.mark.needs("torch")
def test_dynamic_resize_target_is_computed_from_the_input_size():
    import torch

    class PoolAndUpsample(torch.nn.Module):
        def forward(self, x):
            small = torch.nn.functional.avg_pool2d(x, 4)
            return torch.nn.functional.interpolate(small, x.shape[2:], mode="bilinear") + x

    onnx_model = export_module(PoolAndUpsample(), (8, 8), dynamic_axes={"x": {2: "h", 3: "w"}})
    result = plan(onnx_model, (21, 34))
    assert [layer.size for layer in result.layers] == [(5, 8), (21, 34), (21, 34)]
    assert result.clean_sizes == [[], []]


@pytest.mark.needs("torch", "onnxscript")
def test_module_plan_matches_gradients_and_preserves_training_mode():
    from random_networks import compute_gradient_mask
    from torch import nn

    layers = [nn.Conv2d(2, 4, 3, 2, dilation=2), nn.BatchNorm2d(4), nn.PixelShuffle(2)]
    module = nn.Sequential(*layers, nn.Dropout().eval(), nn.AvgPool2d(3, ceil_mode=True)).double()
    result = plan(module, (16, 21))
    assert [part.training for part in module] == [True, True, True, False, True]
    assert [layer.name for layer in result.layers] == ["0", "2", "4"]
    size, seen = compute_gradient_mask(module.eval(), (16, 21), channels=2)
    assert (result.last.size, result.unseen_mask().tolist()) == (size, (~seen).tolist())
    with pytest.raises(ValueError, match="size or example_input is required"):
        plan(module)


@pytest.mark.needs("torch", "onnxscript")
def test_forward_error_is_reported_without_log_output(capfd):
    from torch import nn

    with pytest.raises(ValueError, match=r"the module raises an error on .*\[1, 1, 9, 9\].*cannot be multiplied"):
        plan(nn.Sequential(nn.Conv2d(1, 1, 3), nn.Flatten(), nn.Linear(36, 2)), 9)
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
@pytest.mark.needs("torch", "onnxscript")
@pytest.mark.parametrize("stem", ["pixel_unshuffle", "focus"])
def test_example_input_overrides_the_default_channel_count(stem):
    import torch
    from random_networks import compute_gradient_mask

    class Focus(torch.nn.Module):
        def forward(self, x):
            return torch.cat([x[..., row::2, column::2] for column in (0, 1) for row in (0, 1)], 1)

    first = Focus() if stem == "focus" else torch.nn.PixelUnshuffle(2)
    module = torch.nn.Sequential(first, torch.nn.Conv2d(12, 4, 3, 2)).double()
    result = plan(module, example_input=torch.zeros(2, 3, 16, 22, dtype=torch.float64))
    size, seen = compute_gradient_mask(module, (16, 22), channels=3)
    assert (result.last.size, result.unseen_mask().tolist()) == (size, (~seen).tolist())
    assert not (result.unfollowed or result.last.receptive_field_is_upper_bound)
    with pytest.raises(ValueError, match=r"channel count and layout are assumed.*example_input") as error:
        plan(module, (16, 22))
    assert "--size" not in str(error.value) and "a size" not in str(error.value)


@pytest.mark.needs("torch", "onnxscript")
def test_example_input_may_be_a_tuple_of_arguments():
    import torch

    class Conditioned(torch.nn.Module):
        def forward(self, gain, x):
            return torch.nn.functional.avg_pool2d(x * gain, 4)

    arguments = torch.ones(1), torch.ones(1, 2, 9, 14)
    assert plan(Conditioned(), example_input=arguments).last.size == Conditioned()(*arguments).shape[2:]


@pytest.mark.needs("torch", "onnxscript")
def test_invalid_example_input_is_rejected():
    import torch

    module, image = torch.nn.Conv2d(3, 1, 3), torch.zeros(1, 3, 8, 8)
    with pytest.raises(TypeError, match="only for a PyTorch module"):
        plan("k3", example_input=image)
    with pytest.raises(ValueError, match="only one of them"):
        plan(module, 8, example_input=image)
    for invalid in (image.shape, image.numpy(), 8):
        with pytest.raises(TypeError, match="give a tensor"):
            plan(module, example_input=invalid)
    with pytest.raises(ValueError, match=r"raises an error on example_input: .*3 channels"):
        plan(module, example_input=image[:, :2])
