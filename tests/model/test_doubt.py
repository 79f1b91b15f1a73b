"""A doubt says what it is for want of, without anybody reading its words."""

from copy import deepcopy

from poollint.model.quantity import UNLIMITED, known, total
from poollint.model.text import Doubt, Gap, Missing, gap_behind
from tests.support.containers import UNSEEN


def test_a_total_keeps_the_secret_and_key_behind_an_assumption():
    (why,) = deepcopy(total([known(1), known(5).assuming(UNSEEN.may_set("SIZE"))])).assumptions
    assert why == "SIZE is not set elsewhere (Secret shop/app is not in sight)"
    assert gap_behind(why)[1:] == (Missing.SECRET, "shop/app", "SIZE")


def test_a_doubt_about_a_doubt_leads_to_the_first_cause():
    file = Gap.of_file("{}.ini")
    why = Gap(Doubt("the profile is not proven: ", file)).despite("nothing overrides it")
    assert why == "nothing overrides it (the profile is not proven: {}.ini is not in sight)"
    assert gap_behind(why) == file


def test_words_that_mention_a_secret_are_only_a_reason():
    assert gap_behind("Secret shop/app is not in sight").kind is Missing.OTHER


def test_a_doubt_can_open_one_bound():
    more, fewer = known(5).assuming("why", at_least=5), known(5).assuming("why", at_most=5)
    assert (more.at_least, more.at_most, fewer.at_least, fewer.at_most) == (5, UNLIMITED, 0, 5)
