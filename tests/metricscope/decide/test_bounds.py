import pytest

from metricscope.decide.bounds import check_bounds, parse_bound
from metricscope.errors import InputError

DOCUMENT = {
    "models": {
        "new": {
            "map": 0.9,
            "cost": 30,
            "coco": {"ap50": 0.6},
            "labels": {
                "Urgent": {"recall": 0.95, "precision": None, "cost": 10},
                "a:b>=1": {"recall": 0.5, "precision": 1, "cost": 20, "objects": {"missed": 3}},
            },
        }
    }
}


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("Urgent:recall>=0.95", [True]),
        ("Urgent:recall>0.95", [False]),
        ("new:Urgent: Recall >= 95%", [True]),
        ("recall>=0.9", [True, False]),
        ("new:recall<0.9", [False, True]),
        ("Urgent:precision>=0", [False]),
        ("Urgent:precision<=1", [False]),
        ("a:b>=1:missed<=3", [True]),
        ("cost<=25", [False]),
        ("Urgent:cost<=25", [True]),
        ("map>=0.9", [True]),
        ("coco_ap50>=0.7", [False]),
    ],
)
def test_bounds(text, passed):
    assert [result.passed for result in check_bounds([parse_bound(text)], DOCUMENT)] == passed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recall", "not a bound"),
        ("recall=0.9", "not a bound"),
        ("recal>=0.9", "no measure 'recal'"),
        ("recall>=high", "not a number"),
        ("cost<=nan", "not a number"),
        ("recall>=95", "between 0 and 1"),
        ("Urgnet:recall>=0.9", "no label or model 'Urgnet'.*Urgent"),
        ("Urgent:iou>=0.5", "has no iou"),
    ],
)
def test_a_bound_that_cannot_be_checked_is_bad_input(text, message):
    with pytest.raises(InputError, match=message):
        check_bounds([parse_bound(text)], DOCUMENT)
