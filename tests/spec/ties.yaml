# yaml-language-server: $schema=schema.json
# Rounding follows Python's round, which uses the exact value of the float.
format: 1
cases:
  - id: ties/just-above
    rule: ties
    tier: strict
    why: The float nearest 0.00005 is slightly larger, so it rounds up; np.round gives 0.
    image:
      - [0.00005]
    kernel:
      - [1]
    stride: 1
    padding: 0
    expected:
      - [0.0001]

  - id: ties/just-below
    rule: ties
    tier: strict
    why: The float nearest 0.00035 is slightly smaller, so it rounds down.
    image:
      - [0.00035, -0.00035]
    kernel:
      - [1]
    stride: 1
    padding: 0
    expected:
      - [0.0003, -0.0003]

  - id: ties/exact
    rule: ties
    tier: strict
    why: 0.03125 and 0.09375 are exact ties, and round to even.
    image:
      - [0.03125, 0.09375, -0.03125]
    kernel:
      - [1]
    stride: 1
    padding: 0
    expected:
      - [0.0312, 0.0938, -0.0312]

  - id: ties/everyday-numbers
    rule: ties
    tier: strict
    why: Products of numbers with two and three decimals are often next to a tie.
    image:
      - [0.15, 0.25, 0.35, 0.45, 0.55, 0.65]
    kernel:
      - [0.123]
    stride: 1
    padding: 0
    expected:
      - [0.0184, 0.0307, 0.043, 0.0554, 0.0677, 0.08]

  - id: ties/huge
    rule: ties
    tier: strict
    why: A value too large to have decimals is unchanged; scaling it by 10000 would overflow.
    image:
      - [1.0e+305, 123456789012345.67]
    kernel:
      - [1]
    stride: 1
    padding: 0
    expected:
      - [1.0e+305, 123456789012345.67]
