"""How many random studies a property sees, and that they are the same ones in every run."""

import os
from functools import wraps

from hypothesis import HealthCheck, Phase, seed, settings

# After ten examples Hypothesis spends most of its effort on slight variations of one. A study is
# dear to build, so each ten start afresh from a seed of their own.
BATCH = 10


def seeded(examples):
    """Goes above `given`. `HRA_EXAMPLES=20` tries twenty times as many, and shrinks a failure."""
    factor = os.environ.get("HRA_EXAMPLES")
    each_batch = settings(
        max_examples=min(examples, BATCH),
        phases=[Phase.generate, Phase.shrink] if factor else [Phase.generate],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )

    def decorate(test):
        test = each_batch(test)

        @wraps(test)
        def in_batches(**fixtures):
            for batch in range(max(examples // BATCH, 1) * int(factor or 1)):
                seed(f"{test.__name__} {batch}")(test)(**fixtures)

        return in_batches

    return decorate
