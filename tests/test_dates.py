from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedscrape.markup.dates import DateContext, ambiguity_problem, read_date, read_dates

NOW = datetime(2027, 1, 2, 12, tzinfo=UTC)


def read(text, **options):
    return read_date(text, DateContext(NOW, **options))


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-03", "2024/3/3", "2024.03.03", "2024. 3. 3.", "20240303", "3.3.2024", "03.03.24", "3/3/24"),
        *("March 3, 2024", "Mar. 3rd 2024", "3rd of March, 2024", "03-Mar-24", "Friday, 3 MARCH 2024", "Mar 3 '24"),
        *("3. März 2024", "3 mars 2024", "3 de marzo de 2024", "3 de março de 2024", "3 марта 2024 г.", "3 Mart 2024"),
        *("3 marca 2024", "2024. március 3.", "3. maaliskuuta 2024", "3 Μαρτίου 2024", "3 ΜΑΡΤΙΟΥ 2024", "3 במרץ 2024"),
        *("2024年3月3日", "２０２４年３月３日", "2024년 3월 3일", "令和6年3月3日", "113年3月3日", "٣ مارس ٢٠٢٤"),
        *("3 मार्च 2024", "3 มี.ค. 2567", "ngày 3 tháng 3 năm 2024", "2024 m. kovo 3 d.", "3 آذار 2024"),
        *("By Ann | March 3, 2024 | 12 comments", "NewsMarch 3, 2024", "Part 2 March 3, 2024", "March 3–5, 2024"),
        *(
            "March\xa03,\n    2024",
            "USA Today, 3 March 2024",
            "3-5 March 2024",
            "/2024/03/03/ferry",
            "March 3, 2024 25:61",
        ),
    ],
)
def test_printed_days(text):
    reading = read(text)
    assert (reading.value, reading.relative) == (utc("2024-03-03"), False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sun, 03 Mar 2024 08:57:00 CEST", "2024-03-03 06:57"),
        ("Sun, 03 Mar 2024 08:57 JST", "2024-03-02 23:57"),
        ("Sun, 03 Mar 2024 02:02:33 PM", "2024-03-03 14:02:33"),
        ("Sun, 03 Mar 24 08:57:00 -0500", "2024-03-03 13:57"),
        ("Sun, 03 Mar 2024 08:57:00 GMT+5:30", "2024-03-03 03:27"),
        ("Sun Mar 03 2024 08:57:00 GMT+0100 (CET)", "2024-03-03 07:57"),
        ("Sun Mar  3 08:57:00 EST 2024", "2024-03-03 13:57"),
        ("2020/1/10 14:33:00", "2020-01-10 14:33"),
        ("at 2024-03-03T08:57:00.250-05:00", "2024-03-03 13:57:00.250"),
        ("at 2024-03-03T08:57-05:00", "2024-03-03 13:57"),
        ("July 3, 2024 at 12:05 a.m. ET", "2024-07-03 04:05"),
        ("10:30 AM EST, Sun March 3, 2024", "2024-03-03 15:30"),
        ("3 March 2024, 5pm", "2024-03-03 17:00"),
        ("3 March 2024 10:00-12:00", "2024-03-03 10:00"),
        ("3. März 2024 um 14.30 Uhr", "2024-03-03 14:30"),
        ("le 1er mars 2024 à 14h30", "2024-03-01 14:30"),
        ("2024年3月3日(日) 14時30分", "2024-03-03 14:30"),
        ("2024.03.03. 오후 2:30", "2024-03-03 14:30"),
        ("1.11.23 20:19", "2023-11-01 20:19"),
        ("1709456220", "2024-03-03 08:57"),
        ("1709456220000", "2024-03-03 08:57"),
    ],
)
def test_times_and_zones(text, expected):
    assert read(text).value == utc(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 hours ago", "2027-01-02 09:00"),
        ("by ann 5m ago | hide", "2027-01-02 11:55"),
        ("about an hour ago", "2027-01-02 11:00"),
        ("1 day, 2 hours ago", "2027-01-01 10:00"),
        ("1天2小时前", "2027-01-01 10:00"),
        ("5 points 2 hours ago", "2027-01-02 10:00"),
        ("2 mins. ago", "2027-01-02 11:58"),
        ("vor 2 Tagen", "2026-12-31 12:00"),
        ("il y a 3 heures", "2027-01-02 09:00"),
        ("hace una semana", "2026-12-26 12:00"),
        ("5 часов назад", "2027-01-02 07:00"),
        ("3小时前", "2027-01-02 09:00"),
        ("3時間前", "2027-01-02 09:00"),
        ("3시간 전", "2027-01-02 09:00"),
        ("just now", "2027-01-02 12:00"),
        ("Yesterday", "2027-01-01"),
        ("Posted yesterday at 5:30 pm", "2027-01-01 17:30"),
        ("Politik | Gestern, 08:15", "2027-01-01 08:15"),
        ("昨天 08:15", "2027-01-01 08:15"),
        ("28 Dec", "2026-12-28"),
        ("Jan 2", "2027-01-02"),
        ("Feb 29", "2024-02-29"),
        ("28. Dezember", "2026-12-28"),
        ("28.12. 14:00", "2026-12-28 14:00"),
        ("12月28日", "2026-12-28"),
    ],
)
def test_dates_that_depend_on_the_present_are_flagged(text, expected):
    reading = read(text)
    assert (reading.value, reading.relative) == (utc(expected), True)


@pytest.mark.parametrize(
    "text",
    [
        *("", "12", "2024", "$12.99", "1.299,00 €", "v10.12.24", "Python 3.11.12.1", "3.9.18", "Version 10.11.12"),
        *("555-123-4567", "01.23.45.67.89", "+33 01-02-03-04", "2125551234", "192.168.1.10", "10.10.10.10", "12:34"),
        *("12 comments", "5 min read", "these 5 may help", "USA Today", "Today is the day", "a 3 set match", "4.5/5"),
        *("200 years ago", "31 February 2024", "0001-01-01T00:00:00Z", "2024-13-45", "March", "3 days", "in 3 days"),
    ],
)
def test_other_numbers_and_words_are_no_dates(text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("options", "month"),
    [
        ({"language": "en-US"}, 3),
        ({"language": "en_GB"}, 4),
        ({"language": "fr"}, 4),
        ({"language": "en-US", "date_format": "%d/%m/%Y"}, 4),
        ({"date_format": "%m-%d-%y"}, 3),
    ],
)
def test_day_and_month_order_is_settled_by_language_or_format(options, month):
    assert read("Posted 03/04/2026 by Ann", **options).value.month == month


@pytest.mark.parametrize("language", [None, "en", "en-CA", "ja", "../x"])
def test_unsettled_order_is_never_guessed(language):
    reading = read("03/04/2026", language=language)
    assert (reading.value, reading.ambiguous) == (None, True)


def test_ambiguity_names_the_setting_with_the_sites_own_layout():
    assert 'date_format: "%d-%m-%y"' in str(ambiguity_problem("on 03-04-26"))


def test_other_dates_of_the_page_outweigh_its_language():
    first, missing, unreadable, _ = read_dates(
        ["03/04/2026", None, "soon", "25/03/2026"], DateContext(NOW, language="en-US")
    )
    assert (first.value, missing, unreadable) == (utc("2026-04-03"), None, None)


def test_dotted_dates_are_day_first():
    assert read("03.04.2026", language="en-US").value == utc("2026-04-03")


def test_a_month_name_that_languages_disagree_on_needs_the_language():
    months = [read("3 listopada 2024", language=tag) for tag in ("pl", "hr", None)]
    assert [reading and reading.value.month for reading in months] == [11, 10, None]


@pytest.mark.parametrize(
    ("text", "date_format", "expected"),
    [
        ("Issue of March 2024", "%B %Y", "2024-03-01"),
        ("ref 030424", "%d%m%y", "2024-04-03"),
        ("28/12", "%d/%m", "2026-12-28"),
        ("08:15", "%H:%M", "2027-01-02 08:15"),
        ("03/04/2026 10:00 CEST", "%d/%m/%Y %H:%M", "2026-04-03 08:00"),
        ("03/04/2026 10:00", "%d/%m/%Y", "2026-04-03 10:00"),
    ],
)
def test_date_format(text, date_format, expected):
    assert read(text, date_format=date_format).value == utc(expected)


def test_the_sources_zone_applies_only_to_times_that_name_none():
    assert read("2024-03-03 10:00", timezone="Asia/Shanghai").value == utc("2024-03-03 02:00")
    assert read("2024-03-03 10:00 CST", timezone="Asia/Shanghai").value == utc("2024-03-03 02:00")
    assert read("2024-03-03 10:00 +0100", timezone="Asia/Shanghai").value.utcoffset() == timedelta(hours=1)


@pytest.mark.parametrize("printed", ["March 3,   2024 at 10:00", "vor 2 Std", "10:00, 3 March 2024", "yesterday"])
def test_span_covers_the_date_alone(printed):
    text = f"  News  | {printed} by Ann"
    assert text[slice(*read(text).span)] == printed


ZONES = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))


@given(st.datetimes(datetime(1971, 1, 1), datetime(2099, 1, 1), timezones=ZONES))  # noqa: DTZ001
def test_standard_forms_are_read_back_exactly(moment):
    moment = moment.replace(microsecond=0)
    for text in (moment.isoformat(), format_datetime(moment), f"Posted {moment:%B %d, %Y at %I:%M:%S %p %z} by Ann"):
        assert read(text).value.isoformat() == moment.isoformat()


PIECES = ["2024", "03", "3", "31", "99", "0", "٣", "²", "İ", "March", "ago", "hours", "vor", "today", "年", "月", "pm"]


@given(
    st.lists(st.sampled_from([*PIECES, *" \n/-.:+T,"]) | st.text(max_size=2), max_size=14).map("".join),
    st.sampled_from([None, "en", "zh", "xx"]),
    st.sampled_from([None, "%d/%m", "%Y%j", "%d %d", "%"]),
)
def test_any_text_gives_an_aware_date_or_none(text, language, date_format):
    if reading := read(text, language=language, date_format=date_format):
        assert reading.ambiguous or reading.value.utcoffset() is not None
        assert 0 <= reading.span[0] < reading.span[1] <= len(text)
