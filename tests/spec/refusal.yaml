# yaml-language-server: $schema=schema.json
# An invalid call raises an error instead of returning an output.
format: 1
cases:
  - id: refusal/kernel-too-large
    rule: refusal
    tier: strict
    why: The kernel is larger than the image, so there is no output, not even an empty one.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 0
    expected: refused

  - id: refusal/kernel-too-tall
    rule: refusal
    tier: strict
    why: The kernel must fit on both axes, not only horizontally.
    image:
      - [1, 2, 3, 4,  5]
      - [6, 7, 8, 9, 10]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 2
    padding: 0
    expected: refused

  - id: refusal/ring-too-thin
    rule: refusal
    tier: strict
    why: Padding 1 is too small for this kernel to fit.
    image:
      - [1]
    kernel:
      - [1,  0, 2,  0]
      - [0,  3, 0, -1]
      - [4,  0, 0,  1]
      - [0, -2, 1,  5]
    stride: 1
    padding: 1
    expected: refused

  - id: refusal/stride-zero
    rule: refusal
    tier: strict
    why: With stride 0, the output size is undefined.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [2]
    stride: 0
    padding: 0
    expected: refused

  - id: refusal/stride-negative
    rule: refusal
    tier: strict
    why: The stride must not be negative.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [2]
    stride: -1
    padding: 0
    expected: refused

  - id: refusal/stride-fractional
    rule: refusal
    tier: strict
    why: The stride must be an integer.
    image:
      - [ 1,  2,  3,  4]
      - [ 5,  6,  7,  8]
      - [ 9, 10, 11, 12]
      - [13, 14, 15, 16]
    kernel:
      - [2]
    stride: 1.5
    padding: 0
    expected: refused

  - id: refusal/padding-negative
    rule: refusal
    tier: strict
    why: A negative padding is invalid, and does not crop.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [2]
    stride: 1
    padding: -1
    expected: refused

  - id: refusal/ragged
    rule: refusal
    tier: strict
    why: A longer second row must not be truncated silently.
    image:
      - [1, 2]
      - [3, 4, 5]
    kernel:
      - [2]
    stride: 1
    padding: 0
    expected: refused

  - id: refusal/empty
    rule: refusal
    tier: strict
    why: An image needs at least one element, at any padding.
    image:
      - []
    kernel:
      - [2]
    stride: 1
    padding: 1
    expected: refused
