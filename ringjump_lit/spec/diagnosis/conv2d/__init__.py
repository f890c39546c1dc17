"""Identifying a conv2d's mistakes, by searching for the fault model that predicts its outcomes."""
