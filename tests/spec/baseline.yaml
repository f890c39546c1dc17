# yaml-language-server: $schema=schema.json
# Stride 1 and padding 0. Fix failures of these cases first.
format: 1
cases:
  - id: baseline/one-cell
    rule: no-ring
    why: The output is one input element times one weight.
    image:
      - [3]
    kernel:
      - [2]
    stride: 1
    padding: 0
    expected:
      - [6]

  - id: baseline/one-stop
    rule: no-ring
    why: A kernel as large as the image gives one output element.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 1
    padding: 0
    expected:
      - [17]

  - id: baseline/slide
    rule: no-ring
    why: A 2×2 kernel on a 3×3 image gives a 2×2 output.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 1
    padding: 0
    expected:
      - [20, 26]
      - [38, 44]
