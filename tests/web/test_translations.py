"""Every sentence of the console has its Chinese."""

import re

from skillrail.client.dead_letters import EXPLANATIONS
from skillrail.client.details import sent_form
from skillrail.client.details.run import HAS_CHANGED
from skillrail.web.console import minutes
from skillrail.web.console.languages import language_of, translate
from skillrail.web.console.render import templates

FROM_CODE = [HAS_CHANGED, *EXPLANATIONS.values(), sent_form.CHOOSE_A_FILE, sent_form.FILL_IN]
FROM_CODE += [minutes.CARRY_OVER, minutes.NOT_YET_SAVED]


def sentences():
    environment = templates("en")
    for name in environment.list_templates():
        source = environment.loader.get_source(environment, name)[0]
        for _, _, message in environment.extract_translations(source):
            yield message if isinstance(message, str) else message[0]
    yield from FROM_CODE


def test_each_is_translated_with_the_same_placeholders():
    def placeholders(text):
        return sorted(re.findall(r"%\(\w+\)s|</?code>", text))

    wrong = [
        text
        for text in sentences()
        if (chinese := translate("zh", text)) == text or placeholders(chinese) != placeholders(text)
    ]
    assert not wrong


def test_the_browser_chooses():
    headers = ["zh-CN,zh;q=0.9,en;q=0.8", "fr,en;q=0.5,zh-TW;q=0.7", "en-GB,zh;q=0.9", "de", ""]
    assert list(map(language_of, headers)) == ["zh", "zh", "en", "en", "en"]
