"""Subtitle files that bend their format."""

import pytest

from tests.transcript_kit import both_languages, cues, starts, turns, write


@both_languages
@pytest.mark.parametrize(
    "pattern",
    [
        "{cue}\n\n{name}: {text}\n\n",
        "{n}\n{cue}\n\n\n<v {name}>{text}</v>\n\nNOTE checked\n\n",
        "{n}\n\n{cue}\n\n{name}：{text}\n\n",
        "{cue}\n\n{name}: {text}\n",
        "{cue}\n\n{name}\n\n{text}\n\n",
        "{name}\n{cue}\n{text}\n\n",
        "{name}-{n}\n{cue}\n{text}\n\n",
        "{n} - {name}\n{cue}\n\n{text}\n\n",
        "cue-{n}\n{cue}\n{name}: {text}\n\n",
    ],
)
def test_blank_lines_and_ids_in_cues(pattern, talk):
    text = "WEBVTT\n\n" + write(pattern, talk)
    assert (turns(text), starts(text)) == (talk, [1, 2, 3])


@pytest.mark.parametrize("ids", [["intro", "body", "end"], ["Slide 1", "Slide 2", "Slide 3"]])
def test_chapters_are_not_speakers(ids):
    text = write("{name}\n{cue}\n{text}\n\n", [(each, "Hello.") for each in ids])
    assert turns(text) == [(None, "Hello. Hello. Hello.")]


@pytest.mark.parametrize("label", ["{}: ", ">> {}: ", "[{}] ", "<v {}>", "{}："])
def test_a_name_holds_until_the_voice_changes(label):
    ana, li = label.format("Ana"), label.format("李明")
    text = cues(f"{ana}One.", "Two.", "Three.", f"{li}好。", "[Music]", "行。", "走。")
    assert turns(text) == [
        ("Ana", "One. Two. Three."),
        ("李明", "好。"),
        (None, "[Music]"),
        ("李明", "行。 走。"),
    ]


def test_where_every_cue_is_named_one_with_no_name_is_unknown():
    text = cues("Ana: One.", "Ana: Two.", "Who?", "Me?", "- Tom: Three.\n- Ana: Four.")
    assert [speaker for speaker, _ in turns(text)] == ["Ana", None, "Tom", "Ana"]


@pytest.mark.parametrize(
    ("shown", "said"),
    [
        ([" \nso<00:00:01.300><c> we</c>", "so we\n ", "so we\nno", "no", "no\nno"], "so we no no"),
        (["大家好", "大家好\n周二停水", "周二停水\n请先蓄水"], "大家好 周二停水 请先蓄水"),
        (["a\nb\nc", "b\nc\nd", "c\nd\ne"], "a b c d e"),
        (["we", "we open", "we open today", "at nine"], "we open today at nine"),
        (["No.", "No.", "No.", "Stop."], "No. No. No. Stop."),
    ],
)
def test_rolling_captions_are_said_once(shown, said):
    assert turns(cues(*shown)) == [(None, said)]
