"""Worked examples, built from synthetic inputs."""
