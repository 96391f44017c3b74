import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ragtriage.judges.local.values import compare
from ragtriage.text.foreign_values import foreign_moments, foreign_quantities
from ragtriage.text.units import units

# So that the language of a short value can be told.
QUESTIONS = {
    "de": "Was steht darüber in dem Bericht der Stadtverwaltung?",
    "es": "¿Qué dice el informe del ayuntamiento sobre esto?",
    "fr": "Que dit le rapport de la mairie à ce sujet ?",
    "pl": "Co mówi o tym sprawozdanie urzędu miasta?",
    "ru": "Что об этом сказано в отчёте городской администрации?",
    "zh": "市政府的报告是怎么说的？",
    "ja": "市の報告書には何と書いてありますか。",
    "ko": "시청 보고서에는 뭐라고 적혀 있나요?",
    "hi": "नगर निगम की रिपोर्ट में इस बारे में क्या लिखा है?",
    "ar": "ماذا يقول تقرير البلدية عن هذا الأمر؟",
}


def compared(language, claim, source):
    return compare(claim, source, source, QUESTIONS[language], False)


@pytest.mark.parametrize(
    ("language", "text", "value", "unit"),
    [
        ("de", "2,5 Mio. Euro", 2.5e6, "€"),
        ("de", "−12,5 Prozent", -12.5, "%"),
        ("es", "dos mil quinientos kilómetros", 2500, "kilometer"),
        ("es", "doscientos treinta y dos", 232, None),
        ("es", "3 mil millones", 3e9, None),
        ("de", "dreitausendsiebenhundertzwölf Meter", 3712, "meter"),
        ("es", "ciento cuarenta días", 140, "day"),
        ("it", "ventimila euro", 20000, "€"),
        ("nl", "driehonderdzestig", 360, None),
        ("pt", "trezentos e dezanove", 319, None),
        ("fr", "nonante-cinq", 95, None),
        ("fr", "quatre-vingt-dix-sept jours", 97, "day"),
        ("fr", "1\u202f200 €", 1200, "€"),
        ("ru", "двадцати пяти минут", 25, "minute"),
        ("ru", "1987 года", 1987, None),
        ("zh", "三千五百万", 3.5e7, None),
        ("zh", "两百三十天", 230, "day"),
        ("zh", "3萬", 3e4, None),
        ("ja", "1億2000万", 1.2e8, None),
        ("ja", "３万５千", 35000, None),
        ("ko", "1억 2000만", 1.2e8, None),
        ("hi", "1 लाख 50 हज़ार", 150000, None),
        ("ar", "٧٥٠", 750, None),
    ],
)
def test_a_number_is_read_with_its_scale_and_its_unit(language, text, value, unit):
    [found] = foreign_quantities(text, ("en", language))
    assert (found.values[0], found.unit) == (pytest.approx(value), unit)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "una familia militar"),
        ("zh", "一般十分好"),
        ("ko", "이 사람"),
        ("de", "die Achtung"),
        ("it", "seitre"),
    ],
)
def test_a_word_that_only_looks_like_a_number_is_none(language, text):
    assert not foreign_quantities(text, ("en", language))


@pytest.mark.parametrize(
    ("language", "claim", "source"),
    [
        ("de", "1. Juni 2016", "01.06.2016"),
        ("de", "01.06.2016", "1. Juni 2016"),
        ("de", "13.30 Uhr", "13:30"),
        ("de", "2,5 Millionen", "2.500.000"),
        ("es", "2500 millones", "2.5 billion"),
        ("de", "30", "dreißig"),
        ("es", "3 de marzo de 1987", "March 3, 1987"),
        ("fr", "24 mois", "deux ans"),
        ("fr", "14h30", "2:30 pm"),
        ("zh", "5点", "17:00"),
        ("zh", "30天", "三十天"),
        ("ja", "1万", "10,000"),
        ("ja", "9:30", "9時半"),
        ("ko", "11시 10분", "23:10"),
        ("hi", "18 हज़ार", "18,000"),
    ],
)
def test_the_models_are_told_of_a_value_in_another_form(language, claim, source):
    assert compared(language, claim, source) == ([], [f"{source} is {claim}."])


@pytest.mark.parametrize(
    ("language", "claim", "source"),
    [
        ("pl", "18 listopada 2023", "18 października 2023"),
        ("de", "2,5 Milliarden", "2,5 Millionen"),
        ("de", "30 Wochen", "30 Tage"),
        ("de", "8.900", "8.412"),
        ("fr", "14h45", "14h30"),
        ("zh", "8时30分", "9时30分"),
        ("es", "48", "cuarenta y cinco"),
        ("es", "57", "58"),
        ("es", "100%", "35 por ciento"),
        ("de", "dreihundertvierzig", "240"),
        ("fr", "soixante-trois ans", "73 ans"),
        ("zh", "四十七天", "37天"),
        ("zh", "2.75亿", "27.5亿"),
        ("zh", "75欧元", "75美元"),
        ("ja", "2024年4月3日", "2024年3月4日"),
        ("ja", "1億3000万", "1億2000万"),
    ],
)
def test_a_changed_value_is_lacking(language, claim, source):
    assert compared(language, claim, source).lacking == [claim]


@pytest.mark.parametrize(
    ("language", "claim", "source"),
    [
        ("de", "etwa 8.400", "8.412"),
        ("de", "gut 57 Kilometer", "57,1 km"),
        ("de", "im 19. Jahrhundert", "im Jahr 1851"),
        ("de", "2,5 Millionen", "Umsatz in Mio.: 2,5"),
        ("pl", "niespełna 300 tys. ton", "296 tys. ton"),
        ("es", "el 3 de marzo", "del 3 al 5 de marzo"),
        ("es", "el siglo catorce", "el siglo XIV"),
        ("fr", "à 14:00", "à 14h"),
        ("fr", "le 1er mai", "le premier mai"),
        ("zh", "下午5点", "下午五点"),
        ("zh", "3月15日", "三月十五日"),
        ("ru", "2,5 миллиона", "о 2,5 миллионах"),
        ("ar", "تسعمئة وخمسون", "950"),
        ("de", "über dreißig Jahre", "34 Jahre"),
        ("es", "tres millones y medio", "3,5 millones"),
        ("es", "el siglo catorce", "el siglo XIV, con 30 torres"),
        ("ru", "полторы тысячи", "1500"),
        ("de", "45 Minuten", "eine Dreiviertelstunde"),
        ("ko", "건물의 구조", "120"),
    ],
)
def test_a_value_that_code_reads_only_in_part_is_left_to_the_models(language, claim, source):
    assert not compared(language, claim, source).lacking


def test_a_calculation_takes_the_scales_and_the_units():
    found = compared("de", "um 25 Prozent", "von 2 Millionen auf 2,5 Millionen")
    assert "From 2 Millionen to 2,5 Millionen is a rise of 25 Prozent." in found.notes
    assert compared("fr", "25 €", "14 € et 11 €").notes == ["11 € plus 14 € is 25 €."]
    assert compared("fr", "96 €", "huit personnes à 12 €").notes == ["12 € times huit is 96 €."]
    assert not compared("ru", "на 35 минут", "о 50 минутах, а не 15 минут").lacking


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *"0179 .,-$€%万亿千年月日点h٣İı",
                " Mio.",
                " mil",
                " Mai",
                " MAYIS",
                " NİSAN",
                "９",
                "²",
            ]
        )
    )
)
def test_any_text_has_its_own_values(pieces):
    text, languages = "".join(pieces), ("de", "en", "es", "tr", "zh", "zz")
    stated, rest = foreign_moments(text, languages)
    assert all(None not in reading[1:] for one in stated for reading in one.readings)
    assert all(one.text and one.values for one in foreign_quantities(rest, languages))
    assert not compare(text, text, text, QUESTIONS["zh"], False).lacking


@pytest.mark.parametrize(
    "sentences",
    [
        ["Er wurde am 1. Juni 2016 eröffnet.", "Im 19. Jahrhundert kostete er 3 Mio. Franken."],
        ["Das Haus wurde im 19. Jahrhundert gebaut.", "Es steht noch heute."],
        ["Zbiory wyniosły 300 tys. ton, np. w tym powiecie.", "Zawiniły przymrozki."],
        ["В 1987 г. собрали 300 тыс. тонн, т. е. много.", "Об этом писал А. С. Иванов."],
        ["Vive en EE. UU. desde hace aprox. 3 años.", "Trabaja en una escuela."],
        ["La ville tomba en 52 av. J.-C. après un siège.", "M. Dupont le raconte."],
        ["डॉ. अंबेडकर का जन्म 1891 ई. में हुआ।", "वह वकील थे।"],
    ],
)
def test_a_foreign_abbreviation_or_ordinal_ends_no_sentence(sentences):
    assert [unit.text for unit in units(" ".join(sentences))] == sentences


def test_plain_english_is_cut_without_the_model_of_languages(monkeypatch):
    monkeypatch.setattr("ragtriage.text.units.language_of", None)
    assert len(units("No. Peru is a coastal country. Lima is a port.")) == 3
