from benchmarks.targets import Result, as_table


def test_a_figure_is_held_against_its_own_kind_of_target():
    results = [
        Result("accuracy", 0.68, at_least=0.68),
        Result("recall", 0.679, at_least=0.68),
        Result("error", 0.09, at_most=0.08),
        Result("seconds", 12),
    ]
    assert as_table(results).splitlines()[2:] == [
        "| accuracy | 0.680 | 0.68 or more, met |",
        "| recall | 0.679 | 0.68 or more, missed |",
        "| error | 0.090 | 0.08 or less, missed |",
        "| seconds | 12.000 |  |",
    ]
