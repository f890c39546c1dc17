"""Checks the bottom and right bounds and forgets that indices can go negative."""

# verdict: ring-wraps


def conv2d(image, kernel, stride=1, padding=0):
    H, W, K = len(image), len(image[0]), len(kernel)
    OH = (H - K + 2 * padding) // stride + 1
    OW = (W - K + 2 * padding) // stride + 1
    out = [[0 for _ in range(OW)] for _ in range(OH)]
    for oy in range(OH):
        for ox in range(OW):
            for ky in range(K):
                for kx in range(K):
                    iy = oy * stride + ky - padding
                    ix = ox * stride + kx - padding
                    if iy < H and ix < W:
                        out[oy][ox] += image[iy][ix] * kernel[ky][kx]
            out[oy][ox] = round(out[oy][ox], 4)
    return out
