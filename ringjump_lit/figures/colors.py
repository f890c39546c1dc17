"""Colours from Okabe and Ito's palette for colour-blind readers. None carries a meaning alone."""

BACKGROUND, FOREGROUND, MUTED, GRID_LINE, HIGHLIGHT = "#ffffff", "#1a1a1a", "#5f6b73", "#b8c0c6", "#0072b2"
PADDING_FILL, WINDOW_OUTLINE, WINDOW_TINT, DROPPED_WINDOW = "#d6ebf8", "#d55e00", "#fde4c3", "#7a3b8f"
WINDOW_OVERLAY = "#f5961e44"  # WINDOW_TINT as a translucent colour.
