"""sumy's LexRank, the summarizer that a user would pick."""

import re

from Stemmer import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words


class _Splitter:
    """Stands in for sumy's own, which downloads NLTK data. It and the C stemmer only make sumy quicker."""

    def to_sentences(self, paragraph):
        return re.split(r"(?<=[.!?])\s+", paragraph)

    def to_words(self, sentence):
        return re.findall(r"[^\W\d_]+", sentence)


def lexrank(text, length="25%"):
    summarizer = LexRankSummarizer(Stemmer("english").stemWord)
    summarizer.stop_words = get_stop_words("english")
    return summarizer(PlaintextParser.from_string(text, _Splitter()).document, length)
