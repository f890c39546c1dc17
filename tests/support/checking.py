"""Backend sources and the executable's path, which the tests of `ringjump check` share."""

import sys
from pathlib import Path

RINGJUMP = Path(sys.executable).with_name("ringjump")
CORRECT_SOURCE = "from ringjump_lit.sweep import textbook_conv2d as conv2d\n"


def build_mistake_source(mistake):
    return f"from ringjump_lit.spec import MISTAKES\nconv2d = MISTAKES[{mistake!r}]\n"


def build_function_source(body):
    return f"import os, sys, time\ndef conv2d(*call):\n    {body}\n"
