"""The rollout's report, in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from brokerlab.rollout import gate, page, timeline_chart
from brokerlab.rollout.model import Change, Figure, NodePlan, Progress, Record, Span, Verdict, Wave
from tests.analysis.test_pages import MARKUP, fits

RELEASED = Path(__file__).parents[1] / "stored/format-1/rollout-journal.json"
START, DAY = 1_798_000_000, 86_400
TRAFFIC = next(iter(gate.TRAFFIC))


def usual(broker):
    return [
        *(Figure(broker=broker, signal=name, before=4, after=4.2, limit=11) for name in gate.SIGNALS),
        *(Figure(broker=broker, signal=name, before=1500, after=1480, limit=750) for name in gate.TRAFFIC),
    ]


def hundred_brokers():
    """Paused for three days after the canary, failed in the third wave, and killed in its rollback."""
    names = [f"kafka-{number}" for number in range(1, 101)]
    parts = {"canary": names[:1], "10%": names[1:10], "90%": names[10:90]}
    waves = [
        Wave(
            name=name,
            kind="brokers",
            size=len(nodes),
            nodes=nodes,
            verdict=Verdict(outcome="passed", figures=[each for node in nodes for each in usual(node)]),
        )
        for name, nodes in parts.items()
    ]
    figures = {(each.broker, each.signal): each for wave in waves for each in wave.verdict.figures}
    figures["kafka-7", "produce"].after = 9.5
    figures["kafka-8", TRAFFIC].after = 800
    figures["kafka-60", "fetch"].after, figures["kafka-60", "fetch"].failed = 48, True
    figures["kafka-61", TRAFFIC].after, figures["kafka-61", TRAFFIC].failed = None, True
    waves[-1].verdict.outcome = "failed"
    waves[-1].verdict.reasons = [f"{name} is slower." for name in names[10:90]]
    timeline, now = [], START
    for wave in waves:
        for kind, seconds in (("baseline", 300), ("change", 40 * wave.size), ("soak", 420)):
            timeline.append(Span(kind=kind, wave=wave.name, began=now, ended=now + seconds))
            now += seconds
        now += 3 * DAY * (wave.name == "canary")
    change = Change(section="broker", key="num.io.threads", before="8", source="file", after="16", how="live")
    return Record(
        id="20261223-042640-584e",
        profile="tuned",
        digest="",
        state="going_back",
        failure="The gate failed after wave 90%. kafka-60 is slower.",
        nodes=[],
        pending=names,
        waves=[*waves, Wave(name="100%", kind="brokers", size=10)],
        progress={
            name: Progress(
                plan=NodePlan(node=name, changes=[change], notes=["tuned sets vm.swappiness too."]),
                first_process=None,
                stage="changed" if name == "kafka-3" else "undone",
            )
            for name in names[:90]
        },
        timeline=[*timeline, Span(kind="rollback", began=now)],
        passed_over={"kafka-3": "its properties file was edited."},
    )


def cells(row):
    return [text.strip() for text in row.locator("th, td").all_inner_texts()]


@pytest.mark.parametrize("width", [1280, 360])
def test_a_hundred_brokers_show_the_outcome_first_and_the_worst_figures(opened, tmp_path, width):
    shown = opened(page.write(hundred_brokers(), tmp_path, "kafka-3 was passed over."), width)
    outcome = shown.locator("section").first
    for text in (
        "is partly rolled back",
        "kafka-60 is slower",
        "kafka-3: its properties",
        "Stopped: kafka-3",
    ):
        expect(outcome).to_contain_text(text)
    expect(outcome).to_contain_text("Rolled back: 89 nodes · Changed: 1 node · Not touched: 10 nodes")

    failed = shown.locator("#wave-3 .gate tbody tr")
    assert cells(failed.nth(0))[1:] == ["kafka-60", "4.00", "48.0", "at most 11.0", "failed on 1 broker"]
    assert cells(failed.nth(1))[1:] == ["kafka-61", "1,500", "-", "at least 750", "failed on 1 broker"]
    passed = [cells(row)[1:4] for row in shown.locator("#wave-2 .gate tbody tr").all()]
    assert ["kafka-7", "4.00", "9.50"] in passed
    assert ["kafka-8", "1,500", "800"] in passed
    expect(shown.locator("#wave-4")).to_contain_text("not reached")
    expect(shown.locator("#changes tbody tr")).to_have_count(1)
    assert shown.evaluate("document.documentElement.scrollHeight") < 6000

    shown.get_by_text("All 80 brokers").click()
    expect(shown.locator("#wave-3 .every tbody tr")).to_have_count(80)
    expect(shown.locator("#wave-3 .every tbody th").first).to_have_text("kafka-60")
    expect(shown.locator("#wave-3 .every .breach")).to_have_count(2)
    assert fits(shown)


def test_days_of_waiting_do_not_squeeze_the_timeline(opened, tmp_path):
    shown = opened(page.write(hundred_brokers(), tmp_path))
    boxes = [each.bounding_box() for each in shown.locator(".span").all()]
    assert len(boxes) == 10
    assert [box["x"] for box in boxes] == sorted(box["x"] for box in boxes)
    assert boxes[0]["width"] > 30
    assert boxes[2]["width"] / boxes[0]["width"] == pytest.approx(420 / 300, rel=0.01)
    expect(shown.locator(".legend")).to_contain_text("not to scale: 3 d")
    assert "no end recorded" in shown.locator(".span.rollback").get_attribute("title")
    colours = shown.locator(".span.soak").evaluate_all("all => all.map(e => getComputedStyle(e).background)")
    assert colours[0] == colours[1] != colours[2]


@pytest.mark.parametrize(
    "times", [[], [(5, None)], [(5, 5)], [(0, None), (DAY, DAY + 9)], [(100, 200), (50, 40), (60, 90)]]
)
def test_spans_stay_in_order_and_on_the_chart_whatever_the_clocks_said(times):
    bars = timeline_chart.lay_out(
        [Span(kind="soak", began=began, ended=ended) for began, ended in times]
    ).bars
    edges = [0, *(round(edge, 6) for bar in bars for edge in (bar.left, bar.left + bar.width)), 100]
    assert len(bars) == len(times)
    assert edges == sorted(edges)


def test_a_journal_of_the_last_release_gets_its_figures(opened, tmp_path):
    record = Record.model_validate_json(RELEASED.read_text())
    for readings, value in ((record.before, 2), (record.after, 7000)):
        readings["bus3"].signals["produce"] = [value] * 5
    shown = opened(page.write(record, tmp_path))
    expect(shown.locator("#outcome")).to_contain_text("was rolled back")
    expect(shown.locator("#timeline")).to_have_count(0)
    expect(shown.locator("#wave-2")).to_contain_text("bus3, bus1")
    assert cells(shown.locator("#overall .gate tbody tr").first)[1:] == ["bus3", "2.00", "7,000"]
    expect(shown.locator("#changes")).to_contain_text("num.io.threads")


def test_markup_stays_text(opened, tmp_path):
    change = Change(section=MARKUP, key=MARKUP, before=MARKUP, source=MARKUP, after=MARKUP, how="live")
    figures = [Figure(broker=MARKUP + end, signal=MARKUP, before=1, after=2) for end in "ab"]
    verdict = Verdict(outcome="unjudged", reasons=[MARKUP], figures=figures)
    record = Record(
        **dict.fromkeys(["id", "profile", "digest", "failure"], MARKUP),
        nodes=[],
        pending=[MARKUP],
        waves=[Wave(name=MARKUP, kind="brokers", nodes=[MARKUP], verdict=verdict)],
        progress={
            MARKUP: Progress(plan=NodePlan(node=MARKUP, changes=[change], notes=[MARKUP]), first_process=None)
        },
        timeline=[Span(kind="soak", wave=MARKUP, began=START, ended=START + 5)],
        passed_over={MARKUP: MARKUP},
        notes=[MARKUP],
    )
    shown = opened(page.write(record, tmp_path, MARKUP), 360)
    for section in shown.locator("section").all():
        expect(section).to_contain_text(MARKUP)
    assert shown.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 0]
    assert fits(shown)
