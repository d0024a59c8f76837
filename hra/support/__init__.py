"""Decision support for a simulated operator. It advises a simulation, and never a plant."""
