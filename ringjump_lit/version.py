"""The installed version, which the build took from settings.ini."""

from importlib.metadata import version

__version__ = version("ringjump-lit")
