"""What may stand beside a number. Anything else, such as the M of 3M, may change its value."""

import unicodedata
from functools import lru_cache

PERCENT = "%"
#: Powers of ten.
SCALES = {"万": 4, "萬": 4, "亿": 8, "億": 8}
#: Those who write these currencies put commas between thousands.
WRITTEN_WITH_POINT = frozenset({"USD", "GBP", "CNY", "JPY", "INR", "KRW"})

# Each unit, then its other spellings. A spelling may stand for several units.
_SPELLINGS = """
    USD $ us$ $us dollar dollars 美元
    CAD $ c$ ca$
    AUD $ a$ au$
    NZD $ nz$
    HKD $ hk$ 港元 港币
    SGD $ s$
    MXN $ mx$
    TWD $ nt$ 元
    BRL r$
    EUR € euro euros 欧元
    GBP £ £gb 英镑
    CNY ¥ cn¥ rmb yuan 元 块 人民币
    JPY ¥ jp¥ 円 日元
    INR ₹ rs rs.
    KRW ₩ 원
    RUB ₽ руб руб.
    CHF fr. sfr
    SEK kr kr.
    NOK kr kr.
    DKK kr kr.
    PLN zł
    CZK kč
    HUF ft
    IDR rp
    MYR rm
    hours h hr hrs hour std std. 小时 个小时 时
    days d day 天 人天
    minutes min mins 分钟
    pieces pc pcs pcs. ea unit units 个 件 台 套
    kg 公斤 千克
    g 克
    t 吨
    km 公里
    l 升
    %
"""
_UNITS = [line.split() for line in _SPELLINGS.strip().splitlines()]


@lru_cache(maxsize=1024)
def meanings(written: str) -> frozenset[str]:
    """The units that `written` may stand for: none, if it is unknown."""
    if known := frozenset(unit[0] for unit in _UNITS if written.lower() in map(str.lower, unit)):
        return known
    if len(written) == 3 and written.isupper():
        from babel.numbers import is_currency

        return frozenset([written] if is_currency(written) else [])
    is_sign = len(written) == 1 and unicodedata.category(written) == "Sc"
    return frozenset([written] if is_sign else [])
