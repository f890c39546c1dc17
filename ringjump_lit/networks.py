"""`network`: layers from the planner's notation, or from the name of a well-known architecture."""

from ringjump_lit.planner.layers import Branches, SpatialOperator
from ringjump_lit.planner.notation import parse_notation


def network(description: str) -> list[SpatialOperator | Branches]:
    """Return the layers that `description` denotes.

    Args:
        description: Presets, layers such as "k7s2p3", "k3d2psame", "t4s2p1" and "u2", and
            branches such as "(k3p1 k3p1 | )".

    Example:
        >>> len(network("k7s2p3 k3s2p1"))
        2
    """
    return parse_notation(description)
