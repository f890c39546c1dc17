from .backends.loading import load_backend as load_backend
from .checking import check as check
from .diagnosis.conv2d.mistakes import MISTAKES as MISTAKES
from .diagnosis.layer.mistakes import LAYER_MISTAKES as LAYER_MISTAKES
from .reports.report import Report as Report
