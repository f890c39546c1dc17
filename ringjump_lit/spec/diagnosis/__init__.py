"""Identifying a backend's mistakes from its outcomes."""
