# yaml-language-server: $schema=schema.json
# Products are added sequentially in the kernel's row-major order, in float64.
format: 1
cases:
  - id: order/left-to-right
    rule: order
    tier: strict
    why: The first 1 is absorbed by 1e16, and the second is added after the cancellation.
    image:
      - [ 1.0e+16, 1]
      - [-1.0e+16, 1]
    kernel:
      - [1, 1]
      - [1, 1]
    stride: 1
    padding: 0
    expected:
      - [1]

  - id: order/row-by-row
    rule: order
    tier: strict
    why: One accumulator spans all rows; summing each row separately would give 0.
    image:
      - [ 1.0e+16, 0]
      - [-1.0e+16, 1]
    kernel:
      - [1, 1]
      - [1, 1]
    stride: 1
    padding: 0
    expected:
      - [1]

  - id: order/not-fused
    rule: order
    tier: strict
    why: Each product is rounded before it is added; a fused multiply-add would not give 0.
    image:
      - [134217729, 134217729]
      - [        0,         0]
    kernel:
      - [-134217729, 134217729]
      - [         0,         0]
    stride: 1
    padding: 0
    expected:
      - [0]
