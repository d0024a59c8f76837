from .anonymity import anonymous as anonymous
from .anonymity import code_key as code_key
from .blocks import experiment_blocks as experiment_blocks
from .design import same_groups as same_groups
from .scores import write_scores as write_scores
