from .arcs import SuggestedArc as SuggestedArc
