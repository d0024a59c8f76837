"""The numerical cores of the analyses that vary a network's inputs."""
