# yaml-language-server: $schema=../schema.json
# The rows and columns that output_padding appends to a transposed layer's output.
format: 2
cases:
  - id: transposed/sums-in-the-output-padding
    tier: transposed
    rule: output-padding
    why: The output padding restores an element that the padding cropped, which holds a sum.
    x:
      - [[[1, 10]]]
    weight:
      - [[[1, 2, 3]]]
    stride: [1, 2]
    padding: [0, 1]
    output_padding: [0, 1]
    expected:
      - [[[2, 13, 20, 30]]]

  - id: transposed/blank-output-padding
    tier: transposed
    rule: output-padding
    why: Output padding beyond the last input's contribution holds only the bias.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - [[[2]]]
    bias: [10]
    stride: 2
    output_padding: 1
    expected:
      - - - [12, 10, 14, 10]
          - [10, 10, 10, 10]
          - [16, 10, 20, 10]
          - [10, 10, 10, 10]

  - id: transposed/output-padding-down-only
    tier: transposed
    rule: output-padding
    why: An output_padding pair is (rows, columns), added at the bottom and the right.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - - - [1,  2]
          - [3, -4]
    stride: [3, 2]
    output_padding: [2, 0]
    expected:
      - - - [1,   2,  2,   4]
          - [3,  -4,  6,  -8]
          - [0,   0,  0,   0]
          - [3,   6,  5,  10]
          - [9, -12, 15, -20]
          - [0,   0,  0,   0]
          - [0,   0,  0,   0]
