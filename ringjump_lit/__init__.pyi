from . import (
    exercises as exercises,
    figures as figures,
    files as files,
    jump as jump,
    kernels as kernels,
    networks as networks,
    planner as planner,
    ring as ring,
    samples as samples,
    spec as spec,
    stacks as stacks,
    sweep as sweep,
)
from .api.conv2d import conv2d as conv2d
from .api.conv_layer import conv_layer as conv_layer, conv_transpose_layer as conv_transpose_layer
from .api.geometry import output_shape as output_shape, pad as pad
from .engines.runtime.thread_pool import thread_limit as thread_limit
from .figures.coverage import show_coverage as show_coverage
from .figures.photo import show_photo as show_photo, show_pictures as show_pictures
from .figures.sweep import show as show
from .version import __version__ as __version__
