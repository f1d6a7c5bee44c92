import pytest

from skillrail.planning.retrieval.clauses import split_clauses
from skillrail.planning.text.excerpt import Excerpt


@pytest.mark.parametrize(
    "clauses",
    [
        ["Count the words", ", then ", "draw a chart"],
        ["Write the report", " and ", "email it to a@b.co"],
        ["How is P001 doing", "? ", "Post it to ops"],
        ["生成周报", "，然后", "发邮件给老板"],
        ["整理纪要", "并", "发到群里"],
        ["Total the sales and costs by region and month"],
        ['Post "build first, then deploy" to the team'],
        ["Email Bo saying we test and ship it"],
        ["合并这两个表"],
        ["写周报", "", "发到 li@corp.cn"],
        ["写封邮件发给 li@corp.cn"],
        ["Email the report to a@b.co"],
        ["Email the recording of the call to a@b.co"],
    ],
)
def test_a_request_is_split_only_between_tasks(clauses):
    request = Excerpt.whole("".join(clauses))
    assert [clause.text for clause in split_clauses(request)] == clauses[::2]
