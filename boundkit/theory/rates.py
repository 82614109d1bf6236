"""Every built-in rate, by id."""

from boundkit.theory.catalog import LIBRARY

RATES = LIBRARY.rates
convex, low_noise = RATES["theorem3.rate"], RATES["theorem3.rate.low_noise"]
strongly_convex = RATES["theorem4.rate"]
