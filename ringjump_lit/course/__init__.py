"""Support for the notebooks: copying the tutorial, and timing the steps of the speed chapters."""
