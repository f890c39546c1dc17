# yaml-language-server: $schema=schema.json
# Stride and padding may differ for rows and columns, and padding for each side.
format: 1
cases:
  - id: pairs/stride-down
    rule: pairs
    tier: extended
    why: A pair is (rows, columns), so this stride skips rows and no columns.
    image:
      - [ 1,  2,  3]
      - [ 4,  5,  6]
      - [ 7,  8,  9]
      - [10, 11, 12]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: [2, 1]
    padding: 0
    expected:
      - [20, 26]
      - [56, 62]

  - id: pairs/stride-across
    rule: pairs
    tier: extended
    why: This stride skips columns and no rows.
    image:
      - [ 1,  2,  3,  4,  5]
      - [ 6,  7,  8,  9, 10]
      - [11, 12, 13, 14, 15]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: [1, 3]
    padding: 0
    expected:
      - [26, 44]
      - [56, 74]

  - id: pairs/padding-rows
    rule: pairs
    tier: extended
    why: This padding adds zeros at the top and the bottom only.
    image:
      - [1, 2]
      - [3, 4]
    kernel:
      - [1]
    stride: 1
    padding: [1, 0]
    expected:
      - [0, 0]
      - [1, 2]
      - [3, 4]
      - [0, 0]

  - id: pairs/four-sides
    rule: pairs
    tier: extended
    why: The padding is ((top, bottom), (left, right)).
    image:
      - [7]
    kernel:
      - [1]
    stride: 1
    padding: [[0, 1], [2, 3]]
    expected:
      - [0, 0, 7, 0, 0, 0]
      - [0, 0, 0, 0, 0, 0]

  - id: pairs/everything-differs
    rule: pairs
    tier: extended
    why: Each axis has its own stride, padding and remainder.
    image:
      - [5, 8, 8, 5, 4, 5]
      - [5, 3, 3, 5, 9, 5]
      - [6, 4, 4, 6, 5, 6]
      - [3, 1, 1, 3, 7, 3]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: [2, 3]
    padding: [[1, 0], [0, 2]]
    expected:
      - [33, 38]
      - [23, 60]
