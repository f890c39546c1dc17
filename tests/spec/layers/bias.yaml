# yaml-language-server: $schema=../schema.json
# The bias is added once to every output element.
format: 2
cases:
  - id: layers/bias-for-each-filter
    tier: layers
    rule: bias
    why: Every output element gets the bias of its output channel.
    x:
      - [[[1, 2]]]
    weight:
      - [[[1]]]
      - [[[3]]]
    bias: [10, 20]
    expected:
      - [[[11, 12]], [[23, 26]]]

  - id: layers/bias-once
    tier: layers
    rule: bias
    why: With three input channels, the bias is still added only once.
    x:
      - [[[1]], [[2]], [[3]]]
    weight:
      - [[[1]], [[1]], [[2]]]
    bias: [50]
    expected:
      - [[[59]]]

  - id: layers/bias-of-later-groups
    tier: layers
    rule: bias
    why: The bias is indexed by the global output channel, so the second group has its own values.
    x:
      - [[[1]], [[2]]]
    weight:
      - [[[1]]]
      - [[[2]]]
      - [[[3]]]
      - [[[4]]]
    bias: [10, 20, 30, 40]
    groups: 2
    expected:
      - [[[11]], [[22]], [[36]], [[48]]]

  - id: transposed/bias-for-each-filter
    tier: transposed
    rule: bias
    why: Every output element gets the bias of its output channel.
    x:
      - [[[1, 2]]]
    weight:
      - [[[1]], [[3]]]
    bias: [10, 20]
    expected:
      - [[[11, 12]], [[23, 26]]]

  - id: transposed/bias-once
    tier: transposed
    rule: bias
    why: With three input channels, the bias is still added only once.
    x:
      - [[[1]], [[2]], [[3]]]
    weight:
      - [[[1]]]
      - [[[1]]]
      - [[[2]]]
    bias: [50]
    expected:
      - [[[59]]]

  - id: transposed/bias-of-later-groups
    tier: transposed
    rule: bias
    why: The bias is indexed by the global output channel, so the second group has its own values.
    x:
      - [[[1]], [[2]]]
    weight:
      - [[[1]], [[2]]]
      - [[[3]], [[4]]]
    bias: [10, 20, 30, 40]
    groups: 2
    expected:
      - [[[11]], [[22]], [[36]], [[48]]]

  - id: layers/bias-on-the-ring
    tier: layers
    rule: bias
    why: A window that lies entirely in the padding gives the bias.
    x:
      - [[[3]]]
    weight:
      - [[[2]]]
    bias: [10]
    padding: 1
    expected:
      - - - [10, 10, 10]
          - [10, 16, 10]
          - [10, 10, 10]

  - id: transposed/bias-between-stamps
    tier: transposed
    rule: bias
    why: An output element that no input contributes to equals the bias.
    x:
      - [[[1, 2]]]
    weight:
      - [[[3]]]
    bias: [10]
    stride: [1, 3]
    expected:
      - [[[13, 10, 10, 16]]]
