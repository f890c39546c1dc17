# yaml-language-server: $schema=../schema.json
# Asymmetric padding.
format: 2
cases:
  - id: layers/four-different-sides
    tier: layers
    rule: ring
    why: The padding is ((top, bottom), (left, right)).
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - [[[2]]]
    padding: [[0, 1], [2, 3]]
    expected:
      - - - [0, 0, 2,  4, 0, 0, 0]
          - [0, 0, 6, 10, 0, 0, 0]
          - [0, 0, 0,  0, 0, 0, 0]

  - id: layers/same-at-stride-two
    tier: layers
    rule: ring
    why: TensorFlow pads only the bottom and the right when it halves an even size.
    x:
      - - - [1, 2, 3, 4]
          - [6, 7, 8, 9]
          - [3, 1, 4, 1]
          - [9, 2, 6, 5]
    weight:
      - - - [1, 0, -1]
          - [2, 1,  0]
          - [0, 3,  1]
    stride: 2
    padding: [[0, 1], [0, 1]]
    expected:
      - - - [24, 31]
          - [19, 21]

  - id: layers/rows-only
    tier: layers
    rule: ring
    why: A padding pair is (rows, columns), each applied at both ends of its axis.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - - - [1,  2]
          - [3, -4]
    padding: [1, 0]
    expected:
      - - - [-5]
          - [-6]
          - [13]

  - id: transposed/four-different-sides
    tier: transposed
    rule: ring
    why: The padding crops ((top, bottom), (left, right)) from the output.
    x:
      - - - [1, 2, 3, 4]
          - [5, 6, 7, 9]
    weight:
      - - - [1,  2]
          - [3, -4]
    stride: 2
    padding: [[0, 1], [2, 3]]
    expected:
      - - - [2,  4, 3]
          - [6, -8, 9]
          - [6, 12, 7]

  - id: transposed/even-crop
    tier: transposed
    rule: ring
    why: A padding of 1 crops one row or column from each edge of the output.
    x:
      - - - [1, 2]
          - [3, 5]
    weight:
      - - - [1, 0, -1]
          - [2, 1,  3]
          - [4, 3,  1]
    stride: 2
    padding: 1
    expected:
      - - - [1,  7, 2]
          - [3, 11, 6]
          - [3, 19, 5]
