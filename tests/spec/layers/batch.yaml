# yaml-language-server: $schema=../schema.json
# Batch sizes above 1.
format: 2
cases:
  - id: layers/two-images
    tier: layers
    rule: batch
    why: Each image of the batch has its own output.
    x:
      - [[[1, 2, 3]]]
      - [[[4, 6, 9]]]
    weight:
      - [[[1, 10]]]
    expected:
      - [[[21, 32]]]
      - [[[64, 96]]]

  - id: layers/images-before-filters
    tier: layers
    rule: batch
    why: The output is NCHW, so all channels of the first image precede those of the second.
    x:
      - [[[1, 2]]]
      - [[[3, 5]]]
    weight:
      - [[[1]]]
      - [[[10]]]
      - [[[-2]]]
    expected:
      - [[[1, 2]], [[10, 20]], [[-2, -4]]]
      - [[[3, 5]], [[30, 50]], [[-6, -10]]]

  - id: layers/images-before-channels
    tier: layers
    rule: batch
    why: The input is NCHW, so all channels of the first image precede those of the second.
    x:
      - [[[1]], [[2]]]
      - [[[3]], [[4]]]
      - [[[5]], [[7]]]
    weight:
      - [[[1]], [[10]]]
    expected:
      - [[[21]]]
      - [[[43]]]
      - [[[75]]]

  - id: transposed/two-images
    tier: transposed
    rule: batch
    why: Each image of the batch has its own output.
    x:
      - [[[1, 2, 3]]]
      - [[[4, 6, 9]]]
    weight:
      - [[[1, 10]]]
    expected:
      - [[[1, 12, 23, 30]]]
      - [[[4, 46, 69, 90]]]

  - id: transposed/images-before-filters
    tier: transposed
    rule: batch
    why: The output is NCHW, so all channels of the first image precede those of the second.
    x:
      - [[[1, 2]]]
      - [[[3, 5]]]
    weight:
      - [[[1]], [[10]], [[-2]]]
    expected:
      - [[[1, 2]], [[10, 20]], [[-2, -4]]]
      - [[[3, 5]], [[30, 50]], [[-6, -10]]]

  - id: transposed/images-before-channels
    tier: transposed
    rule: batch
    why: The input is NCHW, so all channels of the first image precede those of the second.
    x:
      - [[[1]], [[2]]]
      - [[[3]], [[4]]]
      - [[[5]], [[7]]]
    weight:
      - [[[1]]]
      - [[[10]]]
    expected:
      - [[[21]]]
      - [[[43]]]
      - [[[75]]]
