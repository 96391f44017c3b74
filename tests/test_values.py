import pytest

from ragtriage.judges.local.values import compare

COSTS = "Costs (in thousands of dollars): Fuel: 4,180"
MARGIN = "The margin was 41.8%, against 39.2% a year before."
VISITS = "It had 40,000 visits in 2017 and 50,000 in 2018."


def compared(claim, source):
    return compare(claim, source, source, "", True)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("around 1800", "built in 1962"),
        ("over 90 metres", "84 metres, in 1962"),
        ("−5 degrees", "5 degrees"),
        ("up to 5 times", "twice after a 5xx"),
        ("4 retries", "one after a 4XX"),
        ("Box 4418, Leeds", "Box 4417Leeds"),
        ("65%", "6,5 %"),
        ("8.5%", "0.85"),
        ("1,200 feet", "1,200 metres"),
        ("1.7 gallons", "1.7 litres"),
        ("€12.5 million", "$12.5 million"),
        ("$4.18 billion", COSTS),
        ("forty-five days", "30 days"),
        ("3 March 1978", "3 March 1987"),
        ("noon", "10 am and 8 am"),
        ("9:00 PM", "11:30-22:0"),
        ("1962 metres", "84 metres, in 1962"),
        ("the 1980s", "1994"),
        ("a rise of 35%", VISITS),
        ("95,000 visits", VISITS),
        ("3.6 percentage points", MARGIN),
        ("300 basis points", MARGIN),
        ("$85", "$100, with 20% off"),
    ],
)
def test_a_value_that_the_source_lacks(claim, source):
    assert compared(claim, source).lacking


@pytest.mark.parametrize(
    ("claim", "source", "note"),
    [
        ("more than 50 m", "84 metres", "84 metres is over 50 m."),
        ("10:00 PM", "11:30-22:0", "22:0 is 10:00 PM."),
        ("$4.18 million", COSTS, "4,180 is $4.18 million."),
        ("85%", "0.85", "0.85 is 85%."),
        ("1.2 km", "1,200 metres", "1,200 metres is 1.2 km."),
        ("212°F", "100 degrees Celsius", "100 degrees Celsius is 212°F."),
        ("1987-03-03", "3 March 1987", "3 March 1987 is 1987-03-03."),
        ("the 1990s", "1994", "1994 is 1990s."),
        ("a rise of 25%", VISITS, "From 40,000 to 50,000 is a rise of 25%."),
        ("90,000 visits", VISITS, "50,000 plus 40,000 is 90,000."),
        ("10,000 visits", VISITS, "50,000 is more than 40,000 by 10,000."),
        ("2.6 percentage points", MARGIN, "41.8% is more than 39.2% by 2.6 percentage points."),
        ("260 basis points", MARGIN, "41.8% is more than 39.2% by 260 basis points."),
        ("0.5%", "50 basis points", "50 basis points is 0.5%."),
        ("50 basis points", "50 bps", None),
        ("$80", "$100, with 20% off", "$100 less 20% is $80."),
        ("$108", "$100, and 8% in tax", "$100 plus 8% is $108."),
        ("$20 each", "$60 for 3 people", "$60 divided by 3 is $20."),
        ("6.5%", "6,5 %", None),
        ("Box 4417, Leeds", "Box 4417Leeds", None),
        ("room 12, PO Box 9", "room 12PO Box 9", None),
        ("350 guests", "It seats 350guests", None),
        ("thirty days", "30 days", None),
        ("version 5.3.1", "v5.3.1", None),
        ("one of the three best", "the best", None),
        ("5 apps", "5 exams", None),
        ("3 per cup and 1½ cups", "3 per cup and 1½ cups", None),
        ("hundreds of thousands", "many", None),
        ("Apr. 18-26", "April 18 to 26", "April 18 is Apr. 18."),
        ("2 MB", "2000 KB", "2000 KB is 2 MB."),
        ("a 403(b) plan", "a 403b plan", None),
        ("rooms 4, 5 and 7", "rooms 4,5,7", None),
        ("123,456 rupees", "1,23,456 rupees", None),
        ("CO2", "carbon dioxide", None),
    ],
)
def test_a_value_that_follows_from_the_source(claim, source, note):
    assert compared(claim, source) == ([], [note] if note else [])
