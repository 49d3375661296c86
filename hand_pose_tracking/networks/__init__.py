"""Each network, defined once in torch."""
