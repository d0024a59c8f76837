"""Generators: from recordings and tables to likelihoods for a node."""
