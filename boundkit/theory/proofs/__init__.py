"""Proof certificates, and the checker that accepts or rejects them.

A reader who trusts `algebra`, `checker` and the list in `facts` need not read a certificate.
"""
