"""What certificates take on trust, tested on every outcome of tiny problems."""
