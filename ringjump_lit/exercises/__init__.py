"""The tutorial's exercises: their expected answers, and a hint for each likely mistake."""

from dataclasses import dataclass
from typing import Any

from ringjump_lit.exercises.comparison import AnswerCheck, as_nested_lists, expect_value, get_depth
from ringjump_lit.exercises.step_limit import StepLimitExceeded, call_with_step_limit
from ringjump_lit.jump import compute_remainder, count_outputs
from ringjump_lit.reference.geometry import compute_effective_size, resolve_named_padding
from ringjump_lit.ring import Grid, add_ring
from ringjump_lit.sweep import textbook_conv2d

MAX_STEP_COUNT = 100_000  # Checking a correct answer takes a few thousand steps at most.


@dataclass(frozen=True, repr=False)
class QuizResult:
    """The feedback on an answer. It is true if the answer is correct."""

    hint: str | None

    def __bool__(self) -> bool:
        return self.hint is None

    def __repr__(self) -> str:
        return "✓ Right." if self else f"✗ Not yet. {self.hint}"


def _check_padding_removal(function: Any) -> str | None:
    if not callable(function):
        return "The answer must be the function's name, without a call."
    nonzero_image: Grid = [[1, 2, 3], [4, 5, 6]]
    cases: list[tuple[Grid, int, str]] = [
        (nonzero_image, 1, "Remove `padding` rows and columns from each end."),
        (nonzero_image, 2, "`padding` can be more than 1."),
        (nonzero_image, 0, "What is -0, and so what is [0:-0]?"),
        ([[0, 0], [0, 7], [8, 0], [0, 0]], 1, "An image may have zeros of its own."),
    ]
    for image, padding, hint in cases:
        padded = add_ring(image, padding)
        result = as_nested_lists(function(padded, padding))
        if result is None or result is ...:
            return "Your function returns nothing yet."
        if result != image:
            return f"With padding {padding} your function returns {result} instead of {image}. {hint}"
        if padded != add_ring(image, padding):
            return "Your function modifies `padded`. Build a new list."
    return None


def _check_shift_kernel(kernel: Any) -> str | None:
    if get_depth(kernel) != 2 or list(map(len, kernel)) != [3, 3, 3]:
        return "The answer must be three rows of three weights."
    image: Grid = [[1, 20, 300], [4000, 5, 60]]
    result = textbook_conv2d(image, kernel, 1, 1)
    if result == [[*row[1:], 0] for row in image]:
        return "That kernel moves the image left. To move it right, each output must copy the pixel on its left."
    if kernel != [[0, 0, 0], [1, 0, 0], [0, 0, 0]]:
        return f"That kernel turns {image} into {result}. Which neighbour should be copied?"
    return None


# The keys are published: readers' copies of the notebooks pass them to `quiz`.
_CHECKS: dict[str, AnswerCheck] = {
    "padded size": expect_value(
        [28 + 2 * 2, 40 + 2 * 2],
        "Give (height, width). Each grows by the padding at both of its ends.",
        ([30, 42], "The padding is on two sides in each direction, and you added one."),
        ([44, 32], "The height comes first."),
    ),
    "keep the size": expect_value(
        3,
        "At how many positions does a window of 7 fit in a row of 10? How many pixels are lost?",
        (6, "That is how many pixels are lost in all, but padding counts for each side."),
        (1, "That suits a window of 3. A wider window loses more."),
    ),
    "strip the ring": _check_padding_removal,
    "count the stops": expect_value(
        count_outputs(9 + 2 * 2, 4, 3),
        "Add the padding, subtract the window, and count how many strides fit in the rest.",
        (3, "Is the padding on both sides? And did you count the first window, which takes no stride?"),
        (2, "That is the count without the padding."),
    ),
    "same map": expect_value(
        [length for length in range(3, 30) if count_outputs(length, 3, 3) == 4],
        "Start from the exact fit, and go on until a fifth window fits.",
        ([12], "That is the exact fit. Which longer rows have a remainder, and no fifth window?"),
        ([12, 13, 14, 15], "At 15 a fifth window fits exactly."),
        any_order=True,
    ),
    "lost pixels": expect_value(
        compute_remainder(384, 14, 14),
        "Find where the last window ends, and count the rows after it.",
        (27, "That is the number of windows. How many rows lie after the last one?"),
        (8, "That is how far one more window would overhang."),
    ),
    "by hand": expect_value(
        textbook_conv2d([[1, 2], [3, 4]], [[1, 10], [100, 1000]], 2, 1),
        "Draw the 4×4 padded image. The result is 2×2, and each window holds one pixel of the image.",
        ([[1, 20], [300, 4000]], "That is the result with a flipped kernel. Which weight lies on the 1?"),
        ([[4321]], "That is the result without the padding."),
    ),
    "shift right": _check_shift_kernel,
    "dark corner": expect_value(
        textbook_conv2d([[100] * 5] * 5, [[1 / 25] * 5] * 5, 1, 2)[0][0],
        "Centre the window on the corner, and count how many of its 25 pixels are in the image.",
        (100, "That is the value in the middle. In the corner, part of the window is on zeros."),
        (60, "That is the value on an edge. In the corner, rows and columns are both missing."),
        (16, "The corner's own row and column are in the image too."),
    ),
    "same ring": expect_value(
        list(resolve_named_padding("same", 9, 4, 2)),
        '"same" gives five outputs. How many pixels do their windows cover, and how many of those are padding?',
        ([2, 1], "The odd zero goes after the image."),
        ([1, 1], "That gives four outputs, and 9 ÷ 2 rounded up is five."),
    ),
    "receptive field": expect_value(
        5 + 2 * 2 + 2 * 4,
        "Each layer adds its kernel size less one, times the total stride of the layers before it.",
        (9, "That is the field at stride 1. After a stride of 2, outputs lie 2 pixels apart."),
        (13, "Strides multiply: after two strides of 2, outputs lie 4 pixels apart."),
        (25, "A layer's own stride widens only the layers after it."),
    ),
    "centres apart": expect_value(
        1,
        "Write down the three pixels under each branch's first window, and take the middle ones.",
        (0, "The sizes agree, but only one of the first windows starts in the padding."),
    ),
    "where it reads": expect_value(
        [index + 2 for index in range(count_outputs(9, 3, 2))],
        "The number of outputs is correct, and each window starts at its output index plus the stride.",
        ([0, 2, 4, 6], "That is where the windows of correct code start."),
        ([2, 3, 4, 5, 6], "Only the windows' positions changed, and not the number of outputs."),
    ),
    "hidden mistake": expect_value(
        1,
        "Compare (n + 1) // stride with n // stride + 1. For which stride are they always equal?",
        (2, "At stride 2 they differ whenever the last window fits exactly."),
    ),
    "name the mistake": expect_value(
        "kernel-transposed",
        "Write the four outputs as a grid, and compare it with the kernel.",
        ("kernel-flipped", "A flipped kernel would give 4 for the top-left pixel."),
    ),
    "name the layer's mistake": expect_value(
        "bias-first-group",
        "With zero weights, what is left of each sum?",
        ("groups-ignored", "That changes which channels are read, and zero weights hide it."),
    ),
    "dilated stops": expect_value(
        count_outputs(20, compute_effective_size(3, 4), 1),
        "Find the effective kernel size first, and count the outputs of a window that long.",
        (18, "That is the count without dilation."),
        (9, "Three weights have two gaps between them, not three."),
    ),
    "count the weights": expect_value(
        64 * (32 // 4) * 3 * 3,
        "Each filter has one kernel for each channel of its own group.",
        (64 * 32 * 3 * 3, "That is the count with one group."),
        (16 * 8 * 3 * 3, "That is one group's count, and there are four groups."),
    ),
    "undo the size": expect_value(
        compute_remainder(30 + 2 * 1, 4, 3),
        "`output_padding` is the remainder of the forward convolution, padding included.",
        (2, "That is the remainder without the padding."),
    ),
    "mirror": expect_value(
        [3, 2],
        'Mirror the row at its first pixel. "reflect" does not repeat that pixel.',
        ([2, 1], 'That is "symmetric", which repeats the edge.'),
        ([2, 3], "Give the pixels from left to right."),
    ),
    "true tie": expect_value(
        round(2.5),
        "2.5 is exactly halfway. Which neighbour is even?",
        (3, "That is rounding half up. Python rounds a true tie to the even neighbour."),
    ),
    "slice for a weight": expect_value(
        [1, 4, 7],
        "In the first window the weight is on pixel 1, and each next window moves it by the stride.",
        ([1, 2, 3], "That is at stride 1."),
    ),
    "which phase": expect_value([4 % 3, 4 // 3], "Deinterleave pixels 0 to 4 into three phases, and find pixel 4."),
    "buffer rows": expect_value(
        5 + 3 * 2,
        "The first of the four windows needs five rows. How many more does each stride add?",
        (8, "That is at stride 1."),
    ),
    "staged twice": expect_value(
        (4 - 1) * (7 - 1),
        "How many boundaries between tiles are there, and how many input rows do two neighbouring tiles share?",
        (24, "Four tiles have three boundaries between them."),
    ),
    "binary places": expect_value(3, "Double every weight until all of them are integers."),
    "doubtful share": expect_value(
        2 * 5e-7 / 1e-4 * 100,
        "Give a percentage. Rounding boundaries are 0.0001 apart, and outputs on both sides of each are uncertain.",
        (0.5, "Outputs on both sides of a rounding boundary are uncertain."),
    ),
    "two passes": expect_value(31 + 31, "Each output takes one row of weights, and one column."),
    "window from totals": expect_value(
        23 - 4,
        "Take the prefix sum at the window's last pixel, less the prefix sum just before its first.",
        (15, "That leaves out the window's first pixel."),
    ),
    "usable rows": expect_value(
        2 * (64 - 14),
        "Each half loses k − 1 rows to the wrap-around, and there are two halves.",
        (50, "The imaginary part holds a second tile of the image."),
    ),
    "pick the engine": expect_value(
        "separable", "The weights are not integers, and not all equal. Are they a column times a row?"
    ),
    "idle lanes": expect_value(8 * 6 + 7 - 7 * 7, "Each row but the last is followed by one pixel of padding."),
    "halo cells": expect_value(
        [9, 19],
        "The window of output 5 starts at 5 × 2 − 1. Where does the window of output 9 end?",
        ([10, 20], "The padding moves every window one pixel to the left."),
    ),
    "count the validations": expect_value(
        2,
        "The cache's key has the shapes, the dtype and the arguments. How many different keys are there?",
        (3, "The values of the weights are not in the key."),
    ),
}


def quiz(exercise: str, *parts: Any) -> QuizResult:
    """Check the answer to `exercise`, and give a hint if it is incorrect. Several `parts` count as one tuple."""
    check_answer, answer = _CHECKS[exercise], parts[0] if len(parts) == 1 else parts
    if not parts or answer is ...:
        return QuizResult("Replace the ... with your answer, and run this again.")
    try:
        return QuizResult(call_with_step_limit(lambda: check_answer(as_nested_lists(answer)), MAX_STEP_COUNT))
    except StepLimitExceeded:
        return QuizResult(f"Your answer was stopped after {MAX_STEP_COUNT:,} steps. Is there an infinite loop?")
    except (Exception, SystemExit) as error:
        return QuizResult(f"Your answer raised {type(error).__name__}: {error}")
