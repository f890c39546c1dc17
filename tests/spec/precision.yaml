# yaml-language-server: $schema=schema.json
# The only core cases that single precision can fail.
format: 1
cases:
  - id: precision/large-with-decimals
    rule: rounding
    why: Four decimals of a number above 100000 need ten digits; float32 has seven.
    image:
      - [123456.7891, 0, 654321.1234]
    kernel:
      - [1]
    stride: 2
    padding: 0
    expected:
      - [123456.7891, 654321.1234]

  - id: precision/cancellation
    rule: rounding
    why: Two large elements nearly cancel, leaving only their fractional parts.
    image:
      - [100000.1234, 100000.0001]
      - [          0,           0]
    kernel:
      - [1, -1]
      - [0,  0]
    stride: 2
    padding: 0
    expected:
      - [0.1233]

  - id: precision/beyond-24-bits
    rule: rounding
    why: 16777217 is the smallest positive integer that float32 cannot represent.
    image:
      - [16777217]
    kernel:
      - [1]
    stride: 1
    padding: 1
    expected:
      - [0,        0, 0]
      - [0, 16777217, 0]
      - [0,        0, 0]
