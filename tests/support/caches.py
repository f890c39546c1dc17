"""The two caches between a call and its engine."""

from ringjump_lit.api.dispatch import prepare_call
from ringjump_lit.engines.selection import build_executor


def clear_plan_caches():
    prepare_call.cache_clear()
    build_executor.cache_clear()
