# yaml-language-server: $schema=../schema.json
# Unequal strides, and overlapping contributions in a transposed layer.
format: 2
cases:
  - id: layers/unequal-strides
    tier: layers
    rule: jump
    why: The vertical stride is 1, and the horizontal stride is 3.
    x:
      - - - [1, 2, 3, 4, 5]
          - [6, 7, 8, 9, 1]
          - [3, 1, 4, 1, 5]
          - [9, 2, 6, 5, 3]
          - [5, 8, 9, 7, 9]
    weight:
      - - - [1,  2]
          - [3, -4]
    stride: [1, 3]
    expected:
      - - - [-5, 37]
          - [25, -6]
          - [24, 14]
          - [-4, -4]

  - id: layers/swapped-strides-same-size
    tier: layers
    rule: jump
    why: Strides of 2 and 3 both give an output size of 2 here, so only the values reveal a swap.
    x:
      - - - [1, 2, 3, 4, 5]
          - [6, 7, 8, 9, 1]
          - [3, 1, 4, 1, 5]
          - [9, 2, 6, 5, 3]
          - [5, 8, 9, 7, 9]
    weight:
      - - - [1,  2]
          - [3, -4]
    stride: [2, 3]
    expected:
      - - - [-5, 37]
          - [24, 14]

  - id: transposed/side-by-side
    tier: transposed
    rule: jump
    why: If the stride equals the kernel size, the inputs' contributions tile the output.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - - - [1,  2]
          - [3, -4]
    stride: 2
    expected:
      - - - [1,   2,  2,   4]
          - [3,  -4,  6,  -8]
          - [3,   6,  5,  10]
          - [9, -12, 15, -20]

  - id: transposed/unequal-strides
    tier: transposed
    rule: jump
    why: The contributions of adjacent inputs are two rows and three columns apart.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - - - [1,  2]
          - [3, -4]
    stride: [2, 3]
    expected:
      - - - [1,   2, 0,  2,   4]
          - [3,  -4, 0,  6,  -8]
          - [3,   6, 0,  5,  10]
          - [9, -12, 0, 15, -20]

  - id: transposed/stamps-overlap
    tier: transposed
    rule: overlap
    why: The middle output is the last tap of one input plus the first tap of the next.
    x:
      - [[[1, 10]]]
    weight:
      - [[[1, 2, 3]]]
    stride: [1, 2]
    expected:
      - [[[1, 2, 13, 20, 30]]]

  - id: transposed/four-stamps-overlap
    tier: transposed
    rule: overlap
    why: At stride 1, the middle output accumulates contributions from all four inputs.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - - - [1,  2]
          - [3, -4]
    expected:
      - - - [1,  4,   4]
          - [6, 13,   2]
          - [9,  3, -20]
