"""Wu, Hu and Lei: the stability and excess risk of RCD on pairwise losses (AAAI 2025)."""
