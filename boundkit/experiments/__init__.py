"""The paper's Appendix E on real data, and the comparisons that it leaves out."""
