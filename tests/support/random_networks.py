"""Seeded random networks, each both in the planner's notation and as a PyTorch module."""

import math
import random

import torch
from torch.nn import functional

torch.set_num_threads(1)  # Threads only slow down tensors this small, especially under load.


def format_pair(pair):
    return "x".join(map(str, pair))


def format_padding(padding):
    return format_pair(f"{before}+{after}" for before, after in padding)


def format_window(kernel, stride, dilation):
    return f"{format_pair(kernel)}s{format_pair(stride)}d{format_pair(dilation)}"


def apply_convolution(x, kernel, stride, padding, dilation, mode="constant"):
    padded = functional.pad(x, (*padding[1], *padding[0]), mode)
    return functional.conv2d(padded, torch.ones(1, 1, *kernel, dtype=x.dtype), None, stride, 0, dilation)


def compute_named_padding(name, input_size, kernel_size, stride, dilation):
    effective_size = (kernel_size - 1) * dilation + 1
    total = max((math.ceil(input_size / stride) - 1) * stride + effective_size - input_size, 0)
    return {"same": (total // 2, total - total // 2), "valid": (0, 0), "full": (effective_size - 1,) * 2}[name]


class LayerGenerator:
    """Each `generate_` method returns a layer's notation and its forward function. All weights are positive."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def sample_pair(self, *choices):
        return self.random.choice(choices), self.random.choice(choices)

    def sample_padding(self, *choices):
        return self.sample_pair(*choices), self.sample_pair(*choices)

    def generate_convolution(self):
        kernel, stride, dilation = self.sample_pair(1, 2, 3), self.sample_pair(1, 1, 2, 3), self.sample_pair(1, 1, 2, 3)
        padding = self.sample_padding(0, 0, 1, 2)
        pad_modes = {"zeros": "constant", "reflect": "reflect", "edge": "replicate"}
        border = self.random.choice(["zeros", "zeros", *pad_modes])
        name = self.random.choice([None, None, None, "same", "valid", "full"])

        def forward(x):
            axes = zip(map(int, x.shape[2:]), kernel, stride, dilation)
            pads = [compute_named_padding(name, *axis) for axis in axes] if name else padding
            return apply_convolution(x, kernel, stride, pads, dilation, pad_modes[border])

        return f"k{format_window(kernel, stride, dilation)}p{name or format_padding(padding)}{border}", forward

    def generate_pool(self):
        kernel, stride, padding = self.sample_pair(2, 3), self.sample_pair(1, 2, 3), self.sample_pair(0, 1)
        text = f"k{format_pair(kernel)}s{format_pair(stride)}p{format_pair(padding)}ceil"
        return text, lambda x: functional.avg_pool2d(x, kernel, stride, padding, ceil_mode=True)

    def generate_transposed(self):
        kernel, stride = self.sample_pair(1, 2, 3, 4), self.sample_pair(1, 2, 3)
        padding, dilation = self.sample_pair(0, 1), self.sample_pair(1, 1, 2)
        output_padding = [self.random.randrange(axis_stride) for axis_stride in stride]

        def forward(x):
            weights = torch.ones(1, 1, *kernel, dtype=x.dtype)
            return functional.conv_transpose2d(x, weights, None, stride, padding, output_padding, 1, dilation)

        window = format_window(kernel, stride, dilation)
        return f"t{window}p{format_pair(padding)}o{format_pair(output_padding)}", forward

    def generate_resize(self):
        scale, mode = self.sample_pair(2.0, 2.0, 4.0, 0.5, 0.25), self.random.choice(["nearest", "linear"])
        torch_mode = mode.replace("linear", "bilinear")
        return f"u{format_pair(scale)}{mode}", lambda x: functional.interpolate(x, None, scale, torch_mode)

    def generate_crop(self):
        (top, bottom), (left, right) = edges = self.sample_padding(0, 1, 2)
        return f"crop{format_padding(edges)}", lambda x: x[..., top : -bottom or None, left : -right or None]

    def generate_path(self, stride, depth):
        """Generate a path that maps any size `n` to `ceil(n / stride)`, so that such paths can join."""
        if stride == (1, 1) and self.random.random() < 0.3:
            return "", lambda x: x
        if stride == (1, 1) and self.random.random() < 0.4:
            token, factor = self.random.choice([("u2", 2), ("u3", 3), ("t2s2", 2)])
            text, downsample = self.generate_path((factor, factor), depth)
            weights = torch.ones(1, 1, 2, 2)
            if token == "t2s2":
                return f"{token} {text}", lambda x: downsample(functional.conv_transpose2d(x, weights.to(x), None, 2))
            return f"{token} {text}", lambda x: downsample(functional.interpolate(x, None, float(factor)))
        if depth and self.random.random() < 0.4:
            return self.generate_branches(stride, depth - 1)
        kernel, dilation = self.sample_pair(1, 1, 2, 3), self.sample_pair(1, 2, 3)
        totals = [(kernel_size - 1) * axis_dilation for kernel_size, axis_dilation in zip(kernel, dilation)]
        padding = [(before := self.random.randint(0, total), total - before) for total in totals]
        text = f"k{format_window(kernel, stride, dilation)}p{format_padding(padding)}"
        return text, lambda x: apply_convolution(x, kernel, stride, padding, dilation)

    def generate_branches(self, stride=None, depth=1):
        stride = stride or self.random.choice([(1, 1), (2, 2), (3, 3), (2, 3)])
        texts, paths = zip(*(self.generate_path(stride, depth) for _ in range(self.random.randint(2, 3))))
        return f"({' | '.join(texts)})", lambda x: sum(path(x) for path in paths)

    def generate_encoder_decoder(self):
        """Generate a downsampling and an upsampling beside a skip connection. The input size must be even."""
        text, downsample = self.generate_path((2, 2), 1)
        return f"({text} u2linear | )", lambda x: x + functional.interpolate(downsample(x), None, 2.0, "bilinear")


class RandomNetwork(torch.nn.Module):
    def __init__(self, seed):
        super().__init__()
        generator = LayerGenerator(seed)
        factories = [generator.generate_convolution, generator.generate_branches] * 2
        factories += [generator.generate_pool, generator.generate_transposed, generator.generate_resize]
        factories += [generator.generate_crop, generator.generate_encoder_decoder]
        layers = [generator.random.choice(factories)() for _ in range(generator.random.randint(1, 4))]
        texts, self.layers = zip(("k1", lambda x: x), *layers)
        self.text = " ".join(texts)
        self.size = generator.random.randint(8, 30), generator.random.randint(8, 30)

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        return x


def compute_gradient_mask(module, size, channels=1):
    """Return the output size, and the mask of the input pixels whose gradient is not zero."""
    image = torch.ones(1, channels, *size, dtype=torch.float64, requires_grad=True)
    output = module(image)
    output.sum().backward()
    return tuple(output.shape[2:]), image.grad[0].abs().sum(0).numpy() > 1e-12


def compute_gradient_field(module, size, direction, output_count):
    """Return the longest range of pixels with a gradient, over the central `output_count` outputs in `direction`."""
    image = torch.ones(output_count, 1, *size, dtype=torch.float64, requires_grad=True)
    outputs = module(image).sum(3 - direction)[:, 0]
    start = (outputs.shape[1] - output_count) // 2
    outputs[:, start : start + output_count].diagonal().sum().backward()
    supports = (mask.nonzero() for mask in image.grad.sum(3 - direction)[:, 0] > 1e-12)
    return max((int(indices.max() - indices.min()) + 1 for indices in supports if len(indices)), default=0)
