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
        ("about 1.5 MB", "413 MB in 300 files"),
        ("£78 billion", "Profit (£m): 78"),
        ("35 cents", "$0.25"),
        ("-5 cents", "5 cents"),
        ("2 million cents", "2 cents"),
        ("10.8 mm", "1080p"),
        ("the 18th century", "1851"),
        ("the 2000s", "2051"),
        ("by 9:30 am", "at 10 am, and 15 minutes early"),
        ("16 March", "3 March, and 14 days later"),
        ("in 1984", "It opened in 1974, and closed nine years later."),
        ("$130 a year", "$11 a month"),
        ("5 plus 7 is 12", "a few"),
        ("a rating of 4.5", "3.8, from 9 reviews in 2 shops"),
        ("0.003", "a rate of 3e-4"),
        ("15 million", "1.5 × 10⁶ cells"),
        ("2.5 pts", "150 basis points"),
        ("3 days", "keep_hours: 48"),
        ("$19 million", "In thousands. Sales: 52,300. Costs: (31,100)."),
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
        ("a ratio of 1.5", "€600 and €400", "€600 divided by €400 is 1.5."),
        ("0.0003", "a rate of 3e-4", "3e-4 is 0.0003."),
        ("1.5 million", "1.5 × 10⁶ cells", "1.5 × 10⁶ is 1.5 million."),
        ("2 x 10^-3", "0.002", "0.002 is 2 x 10^-3."),
        ("1.5 pts", "150 basis points", "150 basis points is 1.5."),
        ("2 days", "keep_hours: 48", "48 hours is 2 days."),
        ("1,200 g", "Weight (kg): 1.2; Colour: red", "1.2 kg is 1,200 g."),
        (
            "$21.2 million",
            "In thousands. Sales: 52,300. Costs: (31,100).",
            "52,300 is more than 31,100 by $21.2 million.",
        ),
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
        ("£78m", "Profit (£m): 78", None),
        ("$750 million", "Debt (USD bn): 0.75", "0.75 is $750 million."),
        ("10,000 miles", "10-12k miles", "10 k is 10,000 miles."),
        ("25 cents", "$0.25", "$0.25 is 25 cents."),
        ("$0", "no fee", "no is $0."),
        ("€1,240", "amount: 1240", None),
        ("the 19th century", "1851", "1851 is 19th century."),
        ("the 1800s", "a nineteenth-century mill", "19th century is 1800s."),
        ("700 g lighter", "2.9 kg and 2.2 kg", "2.9 kg is more than 2.2 kg by 700 g."),
        ("about $80", "$250 for 3 people", "$250 divided by 3 is $80."),
        ("£54 in all", "45p a mile, for 120 miles", "45p times 120 miles is £54."),
        ("$132 a year", "$11 a month", "$11 times 12 months is $132."),
        ("by 9:45 am", "at 10 am, and 15 minutes early", "15 minutes before 10 am is 9:45 am."),
        ("11 March", "25 February, and 14 days later", "14 days after 25 February is 11 March."),
        ("for 5 hours", "from 8 am to 1 pm", "From 8 am to 1 pm is 5 hours."),
        (
            "in 1983",
            "It opened in 1974, and closed nine years later.",
            "9 years after 1974 is 1983.",
        ),
    ],
)
def test_a_value_that_follows_from_the_source(claim, source, note):
    assert compared(claim, source) == ([], [note] if note else [])


def test_a_bare_number_of_the_user_may_be_in_the_claims_unit():
    source = "The most we pay is $1,500."
    found = compare("That leaves $400.", source, source, "Mine cost 1900. Am I covered?", True)
    assert found == ([], ["1900 is more than $1,500 by $400."])


@pytest.mark.parametrize(
    ("hire", "total", "lacking"), [("$45", "$55", []), ("$57", "$67", ["$67"])]
)
def test_a_calculation_may_go_on_from_an_earlier_one_that_holds(hire, total, lacking):
    source = "A kayak is $15 an hour. Cleaning is $10."
    found = compare(f"So it is {total}.", source, source, "For 3 hours?", True, f"Hire is {hire}.")
    assert found.lacking == lacking


def test_a_total_may_stand_before_its_parts_which_the_premise_lacks():
    source = "The tower is €14. The crypt is €11."
    assert not compare("It is €25, with €14 and €11.", source, "", "", True).lacking
