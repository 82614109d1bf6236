"""A math font inside the page: without one, a browser stretches no root and no bracket."""

import io
from base64 import b64encode
from functools import cache
from pathlib import Path

# Latin, Greek, accents, primes and bars, h, arrows, operators, ceilings, angles, and the italics.
_CHARACTERS = (
    "20-7e,a0-ff,2c6,2dc,302-305,391-3f5,2010-2044,210e,2190-21d4,2200-22c5,2308-230b,27e8-27e9"
)
_ITALICS = "1d434-1d467,1d6e2-1d71b"
# In em. The font's own values lift an exponent clear of its line, and lower no subscript.
_SPACING = {
    "SuperscriptShiftUp": 0.4,
    "SuperscriptShiftUpCramped": 0.33,
    "SuperscriptBottomMin": 0.12,
    "SuperscriptBaselineDropMax": 0.35,
    "SubscriptShiftDown": 0.22,
    "RadicalVerticalGap": 0.1,
    "RadicalDisplayStyleVerticalGap": 0.15,
    "FractionNumeratorGapMin": 0.1,
    "FractionDenominatorGapMin": 0.1,
}


@cache
def font_face() -> str:
    """Part of matplotlib's DejaVu Serif, which has a MATH table. Its licence stays in its names."""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    from boundkit.report.figures import matplotlib  # type: ignore[attr-defined]

    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSerif.ttf")
    options = subset.Options(name_IDs=["*"], hinting=False, layout_features=[])
    options.drop_tables = [*options.drop_tables, "FFTM", "GPOS", "GSUB"]
    cutter, file = subset.Subsetter(options), io.BytesIO()
    cutter.populate(unicodes=subset.parse_unicodes(f"{_CHARACTERS},{_ITALICS}"))
    with TTFont(path, recalcTimestamp=False) as font:
        cutter.subset(font)
        constants = font["MATH"].table.MathConstants
        constants.ScriptPercentScaleDown = 72
        for name, em in _SPACING.items():
            getattr(constants, name).Value = round(em * font["head"].unitsPerEm)
        font.flavor = "woff"
        font.save(file)
    source = f"data:font/woff;base64,{b64encode(file.getvalue()).decode()}"
    return f'@font-face {{ font-family: "boundkit math"; src: url({source}); }}\n'
