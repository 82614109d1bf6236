from boundkit.papers.sgd import paper as sgd
from boundkit.papers.sharp import paper as sharp
from boundkit.papers.wu_hu_lei import paper as wu_hu_lei

PAPERS = (wu_hu_lei.PAPER, sharp.PAPER, sgd.PAPER)
