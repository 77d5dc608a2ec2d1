"""The names of a review's metrics, and their values."""

from collections.abc import Mapping

Counts = Mapping[str, tuple[int, int]]
"""For each metric, how many held out of how many."""

FINDINGS = "findings"  # The outcome that has the counts.
MISSED = "missed"
FOUND_WRONGLY = "found wrongly"
DECOY = "flagged a decoy"
ABOUT_THE_INVENTORY = (MISSED, FOUND_WRONGLY, DECOY)  # Their reasons name one of its entries.
NOTHING_TO_MEASURE = "nothing to measure"
F_HALF = "f0_5"
NO_FALSE_POSITIVE = "no_fp_"
MEANINGS = {
    "recall": "required issues that were found",
    "precision": "reports that are of an expected issue",
    F_HALF: "those two in one, with precision counting double",
    "clean_document_untouched": "clean documents with no report",
    "title_correct": "found issues with the right title",
    "severity_correct": "found issues with the right severity",
    "anchor_in_range": "found issues whose lines point at the passage",
    "edit_presence": "found issues with an edit, or without, as expected",
    "edit_on_line": "edits whose quote is on the issue's line",
    "edit_phrases": "edits that give the wanted wording",
    "edit_keeps_details": "edits that keep numbers, footnote markers and citations",
    "edit_punctuation": "edits that strand no punctuation",
    "citation_given": "reports that recommend a source",
    "citation_has_year": "recommended sources that have a year",
    "citation_in_period": "those that are from the right side of the publication date",
    "citation_is_new": "recommended sources that the document does not cite already",
}


def value_of(metric: str, counts: Counts) -> float | None:
    if metric != F_HALF:
        hits, n = counts.get(metric, (0, 0))
        return hits / n if n else None
    precision, recall = value_of("precision", counts), value_of("recall", counts)
    if recall is None:
        return None
    return 1.25 * precision * recall / (0.25 * precision + recall) if precision and recall else 0.0
