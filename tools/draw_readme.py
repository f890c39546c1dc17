"""Regenerate docs/sweep.gif, the animation in the README."""

from pathlib import Path

from ringjump_lit import show

image = [[3, 1, 4, 1, 5, 9], [2, 6, 5, 3, 5, 8], [9, 7, 9, 3, 2, 3]]
kernel = [[1, 0, 1], [0, 2, 0], [1, 0, 1]]
show(image, kernel, stride=2, padding=1).save(Path(__file__).parent.parent / "docs" / "sweep.gif")
