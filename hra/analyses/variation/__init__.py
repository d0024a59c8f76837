"""How far a result moves with a network's inputs."""
