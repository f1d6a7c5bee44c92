"""The column that a name may mean, in other words or in the other language."""

from collections.abc import Iterable, Sequence

from skillrail import DataError
from skillrail.sdk.tables import Column, Table, Wanted
from skillrail.sdk.tables.layout.column_names import has_keyword
from skillrail.sdk.tables.layout.headers import fitting, no_column, several_columns
from skillrail.sdk.tables.query.phrases import FILLERS, Words, cores, vocabulary, words_of

# Names on one line mean the same. A hyphen stands for a space.
_SYNONYMS = [
    [name.replace("-", " ") for name in line.split()]
    for line in """
    region 地区 区域 大区 area territory
    country 国家
    city 城市 town
    store 门店 店铺 shop branch outlet
    product 产品 商品 产品名称 item
    category 类别 分类 品类
    customer 客户 客户名称 client buyer
    supplier 供应商 vendor
    salesperson 销售员 业务员 销售人员 sales-rep rep seller salesman
    person 人员 员工 姓名 人 employee
    department 部门 dept
    team 团队
    project 项目
    channel 渠道
    status 状态
    order 订单 订单号 订单编号 单号 order-id order-no order-number
    date 日期
    day 天 日 daily
    week 周 星期 weekly
    month 月份 月 月度 monthly
    quarter 季度 季 quarterly
    year 年份 年度 年 yearly annual
    amount 金额
    sales 销售额 销售金额 销售
    revenue 收入 营收
    cost 成本
    profit 利润
    price 单价 价格 unit-price
    hours 工时 小时
    quantity 数量 销量 销售量 件数 qty units volume pieces
    """.strip().splitlines()
]
_SYNONYMS_OF = {words_of(name): line for line in _SYNONYMS for name in line}

#: Words for money that say nothing of its direction, then those that do.
_AMOUNTS, _INCOME, _SPENDING = map(
    str.split,
    [
        "amount 金额 total value 总价 总额 money betrag montant importe",
        "sales revenue 销售额 销售金额 收入 营收 营业额 销售 业绩 turnover takings income umsatz",
        "cost expense spend spending spent expenditure 成本 费用 支出 花费 开销 开支",
    ],
)
#: What is measured when nothing is named: the first that the table has.
MONEY = [*dict.fromkeys(["amount", "sales", "revenue", "金额", *_INCOME, *_AMOUNTS, *_SPENDING])]
MONEY_WORDS = vocabulary(" ".join(MONEY))


def synonyms(name: str) -> list[str]:
    """The name itself first."""
    words = words_of(name)
    bare = [*cores(words, FILLERS)][-1]
    plain = [" ".join(bare)] if bare != words else []
    return list(dict.fromkeys([name, *plain, *_SYNONYMS_OF.get(bare, [])]))


def in_english(name: str) -> str:
    return _SYNONYMS_OF.get([*cores(words_of(name), FILLERS)][-1], [name])[0]


def titles(column: Column) -> frozenset[Words]:
    """The words by which a user may call the column."""
    names = [column.name, *column.name.replace("_", " ").split()]
    return frozenset(words_of(each) for name in names for each in synonyms(name))


def hint(names: Sequence[str], *, required: bool = True) -> Wanted:
    return Wanted(names, required, keywords=names, is_hint=True)


def money_names(name: str, file_name: str) -> list[list[str]]:
    """For a word such as "takings": the names of like columns, then of those that may serve."""
    words = words_of(name)
    for own, opposite in [(_INCOME, _SPENDING), (_SPENDING, _INCOME)]:
        if words in map(words_of, own):
            # The amounts in sales.csv are no costs.
            subjects = {"".join(words_of(word)) for word in opposite}
            is_opposite = any(
                subject in (words_of(file_name) if subject.isascii() else file_name)
                for subject in subjects
            )
            return [own] if is_opposite else [own, _AMOUNTS]
    return [_AMOUNTS, _INCOME + _SPENDING] if words in MONEY_WORDS else []


def column_called(table: Table, name: str, named_by: str) -> Column | None:
    return first_of(table, synonyms(name), name, named_by)


def first_of(table: Table, names: Sequence[str], asked: str, named_by: str) -> Column | None:
    """The column with the first of `names` that is there, whole or in a longer name."""
    found = [table.columns[at] for at in fitting([c.name for c in table.columns], names)]
    for is_whole in (True, False):
        for name in names:
            found = found or _like(table, name, is_whole)
    return the_one(table, found, asked, named_by)


def any_of(table: Table, names: Sequence[str], asked: str, named_by: str) -> Column | None:
    """The column that has one of `names`, where none of them is better than another."""
    header = [column.name for column in table.columns]
    found = [table.columns[at] for name in names for at in fitting(header, [name])]
    found = found or [column for name in names for column in _like(table, name, False)]
    return the_one(table, found, asked, named_by)


def _like(table: Table, name: str, is_whole: bool) -> list[Column]:
    if is_whole:
        return [c for c in table.columns if words_of(c.name) == words_of(name) != ()]
    return [column for column in table.columns if has_keyword(column.name, name)]


def the_one(table: Table, columns: Iterable[Column], asked: str, named_by: str) -> Column | None:
    found = list(dict.fromkeys(columns))
    if len(found) > 1:
        raise several_columns(table.name, asked, [column.name for column in found], named_by)
    return found[0] if found else None


def note_taken(table: Table, column: Column, asked: str) -> None:
    if words_of(column.name) != words_of(asked):
        table.notes.append(f"Took the column {column.name!r} for {asked!r}.")


def not_found(table: Table, asked: str, named_by: str) -> DataError:
    return no_column(table.name, [asked], [column.name for column in table.columns], named_by)
