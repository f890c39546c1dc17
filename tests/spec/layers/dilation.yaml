# yaml-language-server: $schema=../schema.json
# Dilated kernels.
format: 2
cases:
  - id: layers/gaps
    tier: layers
    rule: dilation
    why: Two taps at dilation 2 have an effective kernel size of 3, and not 2 or 4.
    x:
      - [[[1, 2, 3, 4, 5, 6]]]
    weight:
      - [[[10, 1]]]
    dilation: [1, 2]
    expected:
      - [[[13, 24, 35, 46]]]

  - id: layers/unequal-dilations
    tier: layers
    rule: dilation
    why: The taps read inputs that are two rows and three columns apart.
    x:
      - - - [1, 2, 3, 4, 5]
          - [6, 7, 8, 9, 1]
          - [3, 1, 4, 1, 5]
          - [9, 2, 6, 5, 3]
          - [5, 8, 9, 7, 9]
    weight:
      - - - [1,  2]
          - [3, -4]
    dilation: [2, 3]
    expected:
      - - - [14, -5]
          - [31,  3]
          - [-8, -1]

  - id: layers/gaps-and-jumps
    tier: layers
    rule: dilation
    why: The stride scales the output index and the dilation the tap index; neither scales the other.
    x:
      - - - [1, 2, 3, 4, 5]
          - [6, 7, 8, 9, 1]
          - [3, 1, 4, 1, 5]
          - [9, 2, 6, 5, 3]
          - [5, 8, 9, 7, 9]
    weight:
      - - - [1,  2]
          - [3, -4]
    stride: 2
    padding: 1
    dilation: 3
    expected:
      - - - [-16, -17]
          - [-20,  -3]

  - id: layers/lone-weight
    tier: layers
    rule: dilation
    why: The dilation has no effect at a kernel size of 1.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - [[[3]]]
    dilation: 2
    expected:
      - - - [3,  6]
          - [9, 15]

  - id: transposed/gaps
    tier: transposed
    rule: dilation
    why: Two taps at dilation 2 scatter one input over a range of three outputs.
    x:
      - [[[1, 10]]]
    weight:
      - [[[2, 3]]]
    dilation: [1, 2]
    expected:
      - [[[2, 20, 3, 30]]]

  - id: transposed/unequal-dilations
    tier: transposed
    rule: dilation
    why: The taps write outputs that are two rows and three columns apart.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - - - [1,  2]
          - [3, -4]
    dilation: [2, 3]
    expected:
      - - - [1,  2, 0,   2,   4]
          - [3,  5, 0,   6,  10]
          - [3,  6, 0,  -4,  -8]
          - [9, 15, 0, -12, -20]
