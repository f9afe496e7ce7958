import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feltbench.core.errors import InputError
from feltbench.games.holdem.engine.holdings import STARTING_HAND
from feltbench.games.holdem.solver.ranges import read_range, write_range


@pytest.mark.parametrize(
    ("text", "combinations"),
    [("AA", 6), ("AKs", 4), ("AKo", 12), ("AK", 16), ("22+", 78), ("A2s+", 48), ("AhKd", 1), ("any", 1326)],
)
def test_counts(text, combinations):
    assert read_range(text).sum() == combinations


@pytest.mark.parametrize(
    ("text", "spelt_out"),
    [
        ("JJ-99", "JJ,TT,99"),
        ("99-JJ", "JJ,TT,99"),
        ("KTo+", "KTo,KJo,KQo"),
        ("A5s-A3s", "A5s,A4s,A3s"),
        ("T8s-86s", "T8s,97s,86s"),
        ("QJs+", "QJs,KQs,AKs"),
        ("\ufeffqq+ ;\r\n a10s – a9s,", "QQ,KK,AA,ATs,A9s"),
        ("KA, A♥\ufe0fQ♥", "AKs,AKo,QhAh"),
        ("AA: 50%", "AA:.5"),
        ("AA:0.25,KK+", "KK,AA:0.25"),
        ("KK+,AA:0", "KK"),
        ("T8s+", "T8s,T9s"),
        ("KK+:0.2,KK-QQ:0.5", "AA:0.2,KK:0.5,QQ:0.5"),
        ("QQ+,[40]JJ,TT[/40],[12.5]A5s-A4s, AhKh[/12.5]", "QQ+,JJ-TT:0.4,A5s-A4s:0.125,AhKh:0.125"),
        ("[50.00]JJ[/50.00][1]TT[/1]", "JJ:0.5,TT:0.01"),
        ("[40.0]JJ[/40],[0.5]TT[/0.5]", "JJ:0.4,TT:0.005"),
        ("[0.5%]TT[/0.5%]", "TT:0.005"),
        ("JJ@0.4,QQ@1,TT @ 25%", "JJ:0.4,QQ,TT:0.25"),
        ("JJ@40,QQ@100,TT@1", "JJ:0.4,QQ,TT:0.01"),
    ],
)
def test_notation(text, spelt_out):
    assert np.array_equal(read_range(text), read_range(spelt_out))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "A",
        "AAs",
        "AKx",
        "AhAh",
        "AA:2",
        "AA:-1",
        "AA:",
        "AA:0",
        "AKs-AQo",
        "AKs-T7s",
        "AA-A5",
        "22++",
        "[40]JJ",
        "[40]JJ[/50]",
        "[0.4]JJ[/0.4]",
        "[4.0.0]JJ[/4.0.0]",
        "[140]JJ[/140]",
        "[40]JJ:0.5[/40]",
        "JJ@40,TT@0.5",
        "JJ@",
        "AA," * 10**5,
    ],
    ids=lambda text: text[:10],
)
def test_a_bad_range_is_refused(text):
    with pytest.raises(InputError, match="range"):
        read_range(text)


@settings(max_examples=20)
@given(st.lists(st.sampled_from([0, 0.5, 1]), min_size=169, max_size=169).filter(any))
def test_a_written_range_reads_back_the_same(weights):
    assert np.array_equal(read_range(write_range(weights)), np.array(weights)[STARTING_HAND])
