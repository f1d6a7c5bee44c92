"""Speech services' JSON."""

import json

import pytest

from tests.transcript_kit import starts, turns

WHOLE = "Is it ready? It ships today."
WORDS = [
    ("is", 0.5, 1),
    ("it", 1, 1),
    ("ready", 1.5, 1),
    ("it", 4, 2),
    ("ships", 4.5, 2),
    ("today", 5, 2),
]
SERVICES = {
    "Deepgram": {
        "results": {
            "channels": [
                {
                    "alternatives": [
                        {
                            "transcript": WHOLE,
                            "words": [{"word": w, "start": t, "speaker": s} for w, t, s in WORDS],
                        },
                        {
                            "transcript": "Is it red?",
                            "words": [{"word": "red", "start": 1, "speaker": 1}],
                        },
                    ]
                }
            ]
        }
    },
    "Google": {
        "results": [
            {
                "alternatives": [
                    {
                        "transcript": WHOLE,
                        "words": [{"word": w, "startTime": f"{t}s"} for w, t, _ in WORDS],
                    }
                ]
            },
            {
                "alternatives": [
                    {
                        "words": [
                            {"word": w, "startTime": f"{t}s", "speakerTag": s} for w, t, s in WORDS
                        ]
                    }
                ]
            },
        ]
    },
    "Amazon": {
        "results": {
            "transcripts": [{"transcript": WHOLE}],
            "speaker_labels": {
                "segments": [
                    {"start_time": "0.5", "speaker_label": "1"},
                    {"start_time": "4", "speaker_label": "2"},
                ]
            },
            "items": [
                *({"start_time": str(t), "alternatives": [{"content": w}]} for w, t, _ in WORDS),
                {"type": "punctuation", "alternatives": [{"content": "."}]},
            ],
        }
    },
    "AssemblyAI": {
        "text": WHOLE,
        "utterances": None,
        "words": [
            {"text": w, "start": int(t * 1000), "end": int(t * 1000) + 400, "speaker": s}
            for w, t, s in WORDS
        ],
    },
    "Azure": {
        "combinedRecognizedPhrases": [{"display": WHOLE}],
        "recognizedPhrases": [
            {"speaker": 1, "offset": "PT0.5S", "nBest": [{"display": "Is it ready?"}]},
            {"speaker": 2, "offset": "PT4S", "nBest": [{"display": "It ships today."}]},
        ],
    },
    "Rev": {
        "monologues": [
            {
                "speaker": speaker,
                "elements": [
                    *(
                        {"type": "text", "value": word, "ts": at + n}
                        for n, word in enumerate(said.split())
                    ),
                    {"type": "punct", "value": mark},
                ],
            }
            for speaker, at, said, mark in [
                (1, 0.5, "Is it ready", "?"),
                (2, 4, "It ships today", "."),
            ]
        ]
    },
}


@pytest.mark.parametrize("service", SERVICES)
def test_speech_services(service):
    text = json.dumps(SERVICES[service])
    assert turns(text) == [("1", "Is it ready?"), ("2", "It ships today.")]
    assert starts(text) == [0.5, 4]


def test_chinese_words_are_joined_with_no_spaces():
    said = [("订", 0), ("好了", 0), ("吗", 0), ("还", 1), ("没有", 1)]
    words = [{"word": word, "start": at, "speaker": who} for at, (word, who) in enumerate(said)]
    assert turns(json.dumps({"words": words})) == [("0", "订好了吗"), ("1", "还没有")]
