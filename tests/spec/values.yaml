# yaml-language-server: $schema=schema.json
# The output may contain any number, whatever the type and range of the image.
format: 1
cases:
  - id: values/negative
    rule: as-given
    why: Negative sums stay negative.
    image:
      - [1, 9, 2, 8]
      - [3, 7, 4, 6]
    kernel:
      - [1, -1]
      - [0, -1]
    stride: 2
    padding: 0
    expected:
      - [-15, -12]

  - id: values/above-255
    rule: as-given
    why: Sums above 255 are neither clipped nor wrapped.
    image:
      - [200, 100, 250, 255]
      - [ 50, 150, 255, 255]
    kernel:
      - [1, 1]
      - [1, 1]
    stride: 2
    padding: 0
    expected:
      - [500, 1015]

  - id: values/eight-bit-pixels
    rule: as-given
    why: Sums of 8-bit pixels exceed the 8-bit range.
    dtype: uint8
    kernel_dtype: float64
    image:
      - [200, 100, 250, 255]
      - [ 50, 150, 255, 255]
    kernel:
      - [1, 1]
      - [1, 1]
    stride: 2
    padding: 0
    expected:
      - [500, 1015]

  - id: values/eight-bit-with-ring
    rule: as-given
    why: Sums of padded 8-bit pixels exceed 255 too, here only at the centre.
    dtype: uint8
    kernel_dtype: float64
    image:
      - [ 90, 120]
      - [200,  60]
    kernel:
      - [1, 1]
      - [1, 1]
    stride: 1
    padding: 1
    expected:
      - [ 90, 210, 120]
      - [290, 470, 180]
      - [200, 260,  60]

  - id: values/integer-image
    rule: as-given
    why: An integer image with a fractional kernel gives fractional outputs.
    image:
      - [1, 2, 4, 7]
      - [3, 5, 9, 3]
    kernel:
      - [0.25, 0.25]
      - [0.25, 0.25]
    stride: 2
    padding: 0
    expected:
      - [2.75, 5.75]

  - id: values/integer-kernel
    rule: as-given
    why: A fractional image with an integer kernel gives fractional outputs.
    image:
      - [ 0.5, -1.25]
      - [2.75, 0.125]
    kernel:
      - [1, -2]
      - [3,  4]
    stride: 1
    padding: 1
    expected:
      - [   2,  -3.5,  -3.75]
      - [  10, 11.75, -0.875]
      - [-5.5,   2.5,  0.125]

  - id: values/all-zero
    rule: as-given
    why: An image of zeros still gives an output of the correct size.
    image:
      - [0, 0, 0, 0, 0]
      - [0, 0, 0, 0, 0]
    kernel:
      - [1, -2]
      - [3,  4]
    stride: 2
    padding: 1
    expected:
      - [0, 0, 0]
      - [0, 0, 0]
