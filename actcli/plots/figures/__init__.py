"""The matplotlib back end."""

import logging
import os

# Before matplotlib's import, which reports on its font cache and its configuration directory.
logging.getLogger("matplotlib").setLevel(logging.ERROR)
# Files need no backend, and the import fails on one that is not installed, such as Jupyter's.
os.environ.pop("MPLBACKEND", None)
