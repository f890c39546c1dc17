"""The planner behind `stacks.plan`: output sizes, receptive fields and unseen pixels in a graph of layers."""
