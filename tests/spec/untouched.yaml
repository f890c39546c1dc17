# yaml-language-server: $schema=schema.json
# The caller's image and kernel are not modified. Every other case checks this too.
format: 1
cases:
  - id: untouched/ring-not-inserted
    rule: untouched
    why: Padding is added to a copy, not inserted into the caller's rows.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
    kernel:
      - [1, 2]
      - [0, 3]
    stride: 1
    padding: 1
    expected:
      - [ 3,  6,  9, 0]
      - [14, 20, 26, 3]
      - [ 8, 14, 17, 6]

  - id: untouched/map-not-written-in-place
    rule: untouched
    why: An output of the image's size must not be written into the image.
    image:
      - [1, 2, 3]
      - [4, 5, 6]
      - [7, 8, 9]
    kernel:
      - [ 1, 2,  0]
      - [-1, 3,  1]
      - [ 0, 4, -2]
    stride: 1
    padding: 1
    expected:
      - [11, 16, 31]
      - [31, 36, 57]
      - [37, 40, 36]
