# yaml-language-server: $schema=../schema.json
# Grouped and depthwise layers.
format: 2
cases:
  - id: layers/depthwise
    tier: layers
    rule: groups
    why: Each input channel has exactly one output channel.
    x:
      - [[[1, 2, 3]], [[4, 6, 5]]]
    weight:
      - [[[1, 10]]]
      - [[[2, -1]]]
    groups: 2
    expected:
      - [[[21, 32]], [[2, 7]]]

  - id: layers/multiplier
    tier: layers
    rule: groups
    why: Output channels 0 and 1 read input channel 0, and output channels 2 and 3 read input channel 1.
    x:
      - [[[1]], [[10]]]
    weight:
      - [[[1]]]
      - [[[2]]]
      - [[[3]]]
      - [[[4]]]
    groups: 2
    expected:
      - [[[1]], [[2]], [[30]], [[40]]]

  - id: layers/neighbours-make-a-group
    tier: layers
    rule: groups
    why: The first group has input channels 0 and 1, and not 0 and 2.
    x:
      - [[[1]], [[2]], [[3]], [[5]]]
    weight:
      - [[[1]], [[10]]]
      - [[[2]], [[-10]]]
    groups: 2
    expected:
      - [[[21]], [[-44]]]

  - id: layers/three-groups-of-two-by-two
    tier: layers
    rule: groups
    why: Each group is an independent layer.
    x:
      - [[[1]], [[2]], [[3]], [[4]], [[5]], [[7]]]
    weight:
      - [[[1]], [[2]]]
      - [[[3]], [[-1]]]
      - [[[2]], [[5]]]
      - [[[-4]], [[1]]]
      - [[[1]], [[3]]]
      - [[[2]], [[-3]]]
    groups: 3
    expected:
      - [[[5]], [[1]], [[26]], [[-8]], [[26]], [[-11]]]

  - id: transposed/depthwise
    tier: transposed
    rule: groups
    why: Each input channel has exactly one output channel.
    x:
      - [[[1, 2, 3]], [[4, 6, 5]]]
    weight:
      - [[[1, 10]]]
      - [[[2, -1]]]
    groups: 2
    expected:
      - [[[1, 12, 23, 30]], [[8, 8, 4, -5]]]

  - id: transposed/multiplier
    tier: transposed
    rule: groups
    why: Output channels 0 and 1 read input channel 0, and output channels 2 and 3 read input channel 1.
    x:
      - [[[1]], [[10]]]
    weight:
      - [[[1]], [[2]]]
      - [[[3]], [[4]]]
    groups: 2
    expected:
      - [[[1]], [[2]], [[30]], [[40]]]

  - id: transposed/neighbours-make-a-group
    tier: transposed
    rule: groups
    why: The first group has input channels 0 and 1, and not 0 and 2.
    x:
      - [[[1]], [[2]], [[3]], [[5]]]
    weight:
      - [[[1]]]
      - [[[10]]]
      - [[[2]]]
      - [[[-10]]]
    groups: 2
    expected:
      - [[[21]], [[-44]]]

  - id: transposed/three-groups-of-two-by-two
    tier: transposed
    rule: groups
    why: Each group is an independent layer.
    x:
      - [[[1]], [[2]], [[3]], [[4]], [[5]], [[7]]]
    weight:
      - [[[1]], [[3]]]
      - [[[2]], [[-1]]]
      - [[[2]], [[-4]]]
      - [[[5]], [[1]]]
      - [[[1]], [[2]]]
      - [[[3]], [[-3]]]
    groups: 3
    expected:
      - [[[5]], [[1]], [[26]], [[-8]], [[26]], [[-11]]]
