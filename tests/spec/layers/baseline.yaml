# yaml-language-server: $schema=../schema.json
# The simplest layers.
format: 2
cases:
  - id: layers/one-plane
    tier: layers
    rule: as-given
    why: With one image, input channel and output channel, the layer is conv2d; the kernel is not flipped.
    x:
      - - - [1, 2, 3]
          - [4, 5, 7]
    weight:
      - - - [1,  2]
          - [3, -4]
    expected:
      - [[[-3, -5]]]

  - id: layers/inputs-kept
    tier: layers
    rule: untouched
    why: The padding is applied to a copy of x, and the bias is not added in place.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - [[[2]]]
    bias: [1]
    padding: 1
    expected:
      - - - [1, 1,  1, 1]
          - [1, 3,  5, 1]
          - [1, 7, 11, 1]
          - [1, 1,  1, 1]

  - id: transposed/one-stamp
    tier: transposed
    rule: as-given
    why: A single input element gives the kernel times that element; the kernel is not flipped.
    x:
      - [[[2]]]
    weight:
      - - - [1, 2,  3]
          - [4, 5, -6]
    expected:
      - - - [2,  4,   6]
          - [8, 10, -12]

  - id: transposed/inputs-kept
    tier: transposed
    rule: untouched
    why: The output is a new array, even if it has the shape of x.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - [[[2]]]
    bias: [1]
    expected:
      - - - [3,  5]
          - [7, 11]
