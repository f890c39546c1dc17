# yaml-language-server: $schema=schema.json
# Zero is written 0.0, never -0.0.
format: 1
cases:
  - id: zero/rounded-away
    rule: negative-zero
    tier: strict
    why: A small negative sum rounds to positive zero.
    image:
      - [-0.00001]
    kernel:
      - [1]
    stride: 1
    padding: 0
    expected:
      - [0]

  - id: zero/negative-weight-on-ring
    rule: negative-zero
    tier: strict
    why: A negative weight times a zero of the padding gives positive zero.
    image:
      - [1]
    kernel:
      - [-1]
    stride: 1
    padding: 1
    expected:
      - [0,  0, 0]
      - [0, -1, 0]
      - [0,  0, 0]
