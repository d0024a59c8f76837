"""The usual sizes of the analyses that vary inputs."""

BASELINE = "no evidence"
USUAL_SAMPLES = {"uncertainty": 2000, "sobol": 1024, "morris": 50}
USUAL_POINTS = 11
