"""Marking a class: the roster, each student's submission, and the marks."""
