from dataclasses import replace

from boundkit.papers.library import bassily, hardt, lei_liu_ying, lei_ying, nikolakakis, wang_wu_lei
from boundkit.papers.lipschitz import paper as lipschitz
from boundkit.papers.sgd import paper as sgd
from boundkit.papers.sharp import paper as sharp
from boundkit.papers.table1 import TABLE1
from boundkit.papers.wu_hu_lei import paper as wu_hu_lei

_LIBRARY = (hardt, lei_ying, lei_liu_ying, nikolakakis, wang_wu_lei, bassily)
_WU_HU_LEI = replace(
    wu_hu_lei.PAPER, rates=tuple(x for x in TABLE1.rows if x.derive), tables=(TABLE1,)
)
PAPERS = (_WU_HU_LEI, sharp.PAPER, sgd.PAPER, lipschitz.PAPER, *(x.PAPER for x in _LIBRARY))
