import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from issuefold.duplicates import statements
from issuefold.summarize.folding import trust
from issuefold.text import cues

LETTERS = st.characters(codec="ascii") | st.sampled_from("🤖🔍")


@pytest.mark.parametrize("hinted", [cues._ERROR, trust._MACHINE, statements.MAY_STATE, statements._POINTER])
@settings(max_examples=100, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_hints_lose_no_match(hinted, data):
    assert hinted.is_in(data.draw(st.from_regex(hinted.pattern, alphabet=LETTERS)))
