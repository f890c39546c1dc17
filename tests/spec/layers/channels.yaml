# yaml-language-server: $schema=../schema.json
# Several input and output channels.
format: 2
cases:
  - id: layers/channels-summed
    tier: layers
    rule: channels
    why: Each output channel has a kernel for each input channel, and accumulates over all of them.
    x:
      - [[[1, 2]], [[3, 1]], [[2, 5]]]
    weight:
      - [[[1, 2]], [[-3, 1]], [[4, 2]]]
    expected:
      - [[[15]]]

  - id: layers/square-weights
    tier: layers
    rule: channels
    why: With equal channel counts, swapped weight axes have a valid shape but give different sums.
    x:
      - [[[1]], [[10]]]
    weight:
      - [[[1]], [[2]]]
      - [[[3]], [[4]]]
    expected:
      - [[[21]], [[43]]]

  - id: layers/more-filters-than-channels
    tier: layers
    rule: channels
    why: The weight's first two axes are (out, in).
    x:
      - [[[1]], [[10]]]
    weight:
      - [[[1]], [[2]]]
      - [[[3]], [[4]]]
      - [[[5]], [[7]]]
    expected:
      - [[[21]], [[43]], [[75]]]

  - id: layers/thirty-three-channels
    tier: layers
    rule: channels
    why: Vectors of 2 to 32 lanes all leave a remainder of one input channel, and only that one is large.
    x:
      - [[[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[7]]]
    weight:
      - [[[1]], [[1]], [[-1]], [[-1]], [[1]], [[1]], [[-1]], [[-1]], [[1]], [[1]], [[-1]], [[-1]], [[1]], [[1]], [[-1]], [[-1]], [[1]], [[1]], [[-1]], [[-1]], [[1]], [[1]], [[-1]], [[-1]], [[1]], [[1]], [[-1]], [[-1]], [[1]], [[1]], [[-1]], [[-1]], [[1]]]
    expected:
      - [[[8]]]

  - id: layers/thirty-three-filters
    tier: layers
    rule: channels
    why: Vectors of 2 to 32 lanes all leave a remainder of one output channel.
    x:
      - [[[2]]]
    weight:
      - [[[1]]]
      - [[[2]]]
      - [[[3]]]
      - [[[4]]]
      - [[[5]]]
      - [[[6]]]
      - [[[7]]]
      - [[[8]]]
      - [[[9]]]
      - [[[10]]]
      - [[[11]]]
      - [[[12]]]
      - [[[13]]]
      - [[[14]]]
      - [[[15]]]
      - [[[16]]]
      - [[[17]]]
      - [[[18]]]
      - [[[19]]]
      - [[[20]]]
      - [[[21]]]
      - [[[22]]]
      - [[[23]]]
      - [[[24]]]
      - [[[25]]]
      - [[[26]]]
      - [[[27]]]
      - [[[28]]]
      - [[[29]]]
      - [[[30]]]
      - [[[31]]]
      - [[[32]]]
      - [[[33]]]
    expected:
      - [[[2]], [[4]], [[6]], [[8]], [[10]], [[12]], [[14]], [[16]], [[18]], [[20]], [[22]], [[24]], [[26]], [[28]], [[30]], [[32]], [[34]], [[36]], [[38]], [[40]], [[42]], [[44]], [[46]], [[48]], [[50]], [[52]], [[54]], [[56]], [[58]], [[60]], [[62]], [[64]], [[66]]]

  - id: transposed/channels-summed
    tier: transposed
    rule: channels
    why: Each output channel has a kernel for each input channel, and accumulates over all of them.
    x:
      - [[[1, 2]], [[3, 1]], [[2, 5]]]
    weight:
      - [[[1, 2]]]
      - [[[-3, 1]]]
      - [[[4, 2]]]
    expected:
      - [[[0, 28, 15]]]

  - id: transposed/square-weights
    tier: transposed
    rule: channels
    why: With equal channel counts, swapped weight axes have a valid shape but give different sums.
    x:
      - [[[1]], [[10]]]
    weight:
      - [[[1]], [[2]]]
      - [[[3]], [[4]]]
    expected:
      - [[[31]], [[42]]]

  - id: transposed/more-filters-than-channels
    tier: transposed
    rule: channels
    why: The weight's first two axes are (in, out), the reverse of a forward layer's.
    x:
      - [[[1]], [[10]]]
    weight:
      - [[[1]], [[3]], [[5]]]
      - [[[2]], [[4]], [[7]]]
    expected:
      - [[[21]], [[43]], [[75]]]

  - id: transposed/thirty-three-channels
    tier: transposed
    rule: channels
    why: Vectors of 2 to 32 lanes all leave a remainder of one input channel, and only that one is large.
    x:
      - [[[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[3]], [[1]], [[2]], [[7]]]
    weight:
      - [[[1]]]
      - [[[1]]]
      - [[[-1]]]
      - [[[-1]]]
      - [[[1]]]
      - [[[1]]]
      - [[[-1]]]
      - [[[-1]]]
      - [[[1]]]
      - [[[1]]]
      - [[[-1]]]
      - [[[-1]]]
      - [[[1]]]
      - [[[1]]]
      - [[[-1]]]
      - [[[-1]]]
      - [[[1]]]
      - [[[1]]]
      - [[[-1]]]
      - [[[-1]]]
      - [[[1]]]
      - [[[1]]]
      - [[[-1]]]
      - [[[-1]]]
      - [[[1]]]
      - [[[1]]]
      - [[[-1]]]
      - [[[-1]]]
      - [[[1]]]
      - [[[1]]]
      - [[[-1]]]
      - [[[-1]]]
      - [[[1]]]
    expected:
      - [[[8]]]

  - id: transposed/thirty-three-filters
    tier: transposed
    rule: channels
    why: Vectors of 2 to 32 lanes all leave a remainder of one output channel.
    x:
      - [[[2]]]
    weight:
      - [[[1]], [[2]], [[3]], [[4]], [[5]], [[6]], [[7]], [[8]], [[9]], [[10]], [[11]], [[12]], [[13]], [[14]], [[15]], [[16]], [[17]], [[18]], [[19]], [[20]], [[21]], [[22]], [[23]], [[24]], [[25]], [[26]], [[27]], [[28]], [[29]], [[30]], [[31]], [[32]], [[33]]]
    expected:
      - [[[2]], [[4]], [[6]], [[8]], [[10]], [[12]], [[14]], [[16]], [[18]], [[20]], [[22]], [[24]], [[26]], [[28]], [[30]], [[32]], [[34]], [[36]], [[38]], [[40]], [[42]], [[44]], [[46]], [[48]], [[50]], [[52]], [[54]], [[56]], [[58]], [[60]], [[62]], [[64]], [[66]]]
