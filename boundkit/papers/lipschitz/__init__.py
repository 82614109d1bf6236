"""This project's explicit constants for SGD on a Lipschitz loss, which need not be smooth."""
