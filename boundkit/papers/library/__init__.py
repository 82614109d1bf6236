"""Standard stability results, one file for each source, written as a user's paper would be.

The authors are credited with the kind of result only. The constants are restated without the
sources at hand, and each is derived by its certificate.
"""

NOTE = (
    "The kind of result is the authors'. Its constant is restated by boundkit, without the source."
)
