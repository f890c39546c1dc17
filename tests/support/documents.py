"""Reading the examples in the docs."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def read_code_blocks(page, language="python"):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
