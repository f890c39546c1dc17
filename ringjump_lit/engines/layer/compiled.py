"""The compiled layer engine: the direct kernel, or a specialized one where that is cheaper."""

from functools import cache, partial

from ringjump_lit.core.problem import LayerProblem
from ringjump_lit.engines.layer import depthwise, direct, packed_weights
from ringjump_lit.engines.plan import EnginePlan, KernelProperties, LayerExecutor


def create_plan(layer: LayerProblem, properties: KernelProperties) -> EnginePlan[LayerExecutor]:
    """Return the cheapest kernel's plan. A specialized kernel falls back to the direct one for unsuitable arrays."""
    build_direct = partial(direct.build_executor, layer)
    plans: list[EnginePlan[LayerExecutor]] = [EnginePlan(direct.estimate_cost_ns(layer), build_direct)]
    for kernel in (depthwise, packed_weights):
        build_executor = partial(kernel.build_executor, layer, cache(build_direct))
        plans.append(EnginePlan(kernel.estimate_cost_ns(layer), build_executor))
    return min(plans, key=lambda plan: plan.cost_ns)
