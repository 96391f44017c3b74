"""When a claim is read again with more of its sources. The models' outputs are scripted."""

from dataclasses import replace

import pytest

from ragtriage.judges.cache import Cache
from ragtriage.judges.local.models import Output, TooLong
from ragtriage.judges.local.odds import Inquiry, Odds, on_second_thoughts
from ragtriage.judges.local.profile import shipped_profiles
from ragtriage.judges.local.steps import Runner
from tests.helpers import finished

ENGLISH, MULTILINGUAL = shipped_profiles()


def inquiry(claim, premise="near", wider="near and far"):
    return Inquiry(premise, wider, claim, (), (), 0)


def read_again(inquiries, first, replies, profile=ENGLISH):
    """Each claim's last odds of support. A reading that is not among the replies is an error."""
    steps = on_second_thoughts(inquiries, [Odds(support, -3.0) for support in first], profile)
    return [odds.support for odds in finished(steps, lambda *asked: [replies[asked], -3.0])]


@pytest.mark.parametrize("profile", [ENGLISH, MULTILINGUAL], ids=["english", "multilingual"])
def test_only_a_claim_that_would_fail_is_read_with_more_and_that_reading_stands(profile):
    replies = {("support", "near and far", "a"): 3.0, ("support", "near and far", "c"): -4.0}
    found = read_again(list(map(inquiry, "abc")), [-5.0, 2.6, -1.0], replies, profile)
    assert found == [3.0, 2.6, -4.0]


def test_once_the_worst_claim_surely_fails_no_other_is_read_again():
    replies = {("support", "near and far", "b"): -4.0}
    assert read_again(list(map(inquiry, "ab")), [-1.0, -5.0], replies) == [-1.0, -4.0]


def test_sources_that_have_no_more_to_add_are_not_read_twice():
    assert read_again([inquiry("a", wider="")], [-5.0], {}) == [-5.0]


def test_the_larger_model_alone_decides_on_a_reply_however_sure_the_small_one_is():
    reply = replace(inquiry("How high? 1962"), is_a_reply=True)
    replies = {("rechecking", "near", "How high? 1962"): -1.0}
    assert read_again([reply], [5.0], replies) == [-1.0]
    assert read_again([reply], [5.0], replies, MULTILINGUAL) == [-1.0]


def test_a_claim_still_in_doubt_goes_to_the_larger_model_unless_its_premise_is_long():
    inquiries = [inquiry("a"), inquiry("b", premise="near " * 200, wider="")]
    replies = {("support", "near and far", "a"): -0.6, ("rechecking", "near", "a"): 3.0}
    assert read_again(inquiries, [-5.0, -0.6], replies) == pytest.approx([1.8, -0.6])


def test_outside_english_the_larger_model_also_reads_a_likely_claim_and_a_long_premise():
    inquiries = [inquiry("a"), inquiry("b", premise="near " * 200), inquiry("c")]
    replies = {("rechecking", one.premise, one.hypothesis): -2.5 for one in inquiries}
    assert read_again(inquiries, [2.0, 2.0, 3.0], replies) == [2.0, 2.0, 3.0]
    found = read_again(inquiries, [2.0, 2.0, 3.0], replies, MULTILINGUAL)
    assert found == pytest.approx([-1.0, -1.0, 3.0])


@pytest.mark.parametrize("support", [-5.0, -1.0], ids=["wider premise", "larger model"])
def test_a_second_reading_that_does_not_fit_leaves_the_first_odds(tmp_path, support):
    def nothing_fits(task, pinned, inputs):
        return enumerate(TooLong() for _ in inputs)

    steps = on_second_thoughts([inquiry("a")], [Odds(support, 1.0)], ENGLISH)
    assert Runner(ENGLISH, Cache(tmp_path), infer=nothing_fits).run([steps]) == [
        ([(support, 1.0)], ())
    ]


def test_any_other_input_that_does_not_fit_stops_its_judgement_alone(tmp_path):
    def by_length(task, pinned, inputs):
        return enumerate(TooLong() if "long" in one else Output(1, 0.0, 1) for one in inputs)

    def asking(text):
        return (yield [("support", text, "claim")])

    runner = Runner(ENGLISH, Cache(tmp_path), infer=by_length)
    (stopped, _), (judged, _) = runner.run([asking("long"), asking("short")])
    assert (type(stopped), judged) == (TooLong, [1])
