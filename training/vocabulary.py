"""Makes the draft's word tables: `python -m training.vocabulary`."""

import gzip
import json
import re
from collections import Counter
from importlib.metadata import distribution

import rjieba

from benchmarks.reference import reference_meetings
from extract_actions.draft.tagging import VOCABULARY, stem_of

#: A word that fewer of the meetings use is taken to belong to their subject.
LEAST_SHARE = 0.12
#: Where speech differs from the newspapers and tweets that the lexicon was made from.
SPOKEN = {
    "MD": "'ll 'd ca wo cannot",
    "VBP": "'re 've 'm",
    "RB": "n't maybe pretty anyway kinda sorta",
    "IN": "cuz cause",
    "PRP": "i",
    "UH": "yeah yep yup nope okay ok oh ah eh wow huh hi hello thanks sorry oops yes bye hey",
    "NN": "pm km kg mm cm ms id launch mike meeting recording training building hiring marketing"
    " funding test",
    "VB": "wanna",
}
#: In speech, any other two letters are a word that broke off.
SHORT_WORDS = "a ad am an as at be by do go he if in is it me my no of on or so to up us we"


def usual_tags() -> dict[str, str]:
    """Each word's most frequent tag in Brill's lexicon, which TextBlob ships."""
    lexicon = distribution("textblob").locate_file("textblob/en/en-lexicon.txt").read_text()
    tags = dict(re.findall(r"^([a-z]{2,}|a) ([A-Z$]+)", lexicon, re.MULTILINE))
    tags = {word: tag for word, tag in tags.items() if word[2:] or word in SHORT_WORDS.split()}
    return tags | {word: tag for tag, words in SPOKEN.items() for word in words.split()}


def shares(name: str) -> dict[str, float]:
    meetings, used = reference_meetings(name), Counter[str]()
    for meeting in meetings:
        text = " ".join(utterance["text"] for utterance in meeting["utterances"]).lower()
        words = rjieba.cut(text) if meeting["language"] == "zh" else re.findall("[a-z]+", text)
        used.update({stem_of(word) for word in words if word[1:]})
    return {stem: round(count / len(meetings), 2) for stem, count in used.items()}


def main() -> None:
    ami, icsi = shares("ami/train"), shares("icsi/dev")
    # Each English corpus has one subject, so only what is common in both is ordinary.
    english = {stem: min(share, icsi.get(stem, 0)) for stem, share in ami.items()}
    chinese = {stem: share for stem, share in shares("vcsum/dev").items() if not stem.isascii()}
    ordinary = {stem: share for stem, share in (english | chinese).items() if share >= LEAST_SHARE}
    tables = json.dumps({"tags": usual_tags(), "shares": ordinary}, sort_keys=True)
    VOCABULARY.write_bytes(gzip.compress(tables.encode(), mtime=0))


if __name__ == "__main__":
    main()
