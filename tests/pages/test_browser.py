"""The pages as a person uses them, in headless Chromium, opened from disk."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb

import jaxemo
from jaxemo.plots import palette
from jaxemo.retrieval import store

expect = pytest.importorskip("playwright.sync_api").expect


def shown_rows(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => +card.dataset.row)")


def go_to(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.locator(f"#{name.lower()}")).to_be_visible()


def test_the_gallery_shows_pictures_in_the_plots_colours(page):
    expect(page.get_by_role("status")).to_have_text("60 posts")
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator(".card img").count() >= 10
    red, green, blue = (round(255 * part) for part in to_rgb(palette.colours(["awe"])[0]))
    swatch = page.locator(".chip", has_text="awe").locator(".swatch")
    expect(swatch).to_have_css("background-color", f"rgb({red}, {green}, {blue})")


def test_an_emotion_filters_and_ranks(page, posts):
    shares = posts.arrays["distribution"]
    expected = [row for row in np.argsort(-shares[:, 0]) if shares[row].argmax() == 0]
    page.locator(".chip", has_text="sadness").click()
    expect(page.get_by_role("status")).to_have_text(f"{len(expected)} of 60 posts")
    assert shares[shown_rows(page), 0] == pytest.approx(shares[expected, 0], abs=1e-3)
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("60 posts")


@pytest.mark.parametrize(
    ("label", "scores"),
    [
        ("Most awe", lambda arrays: arrays["distribution"][:, 1]),
        ("Topic 1 · city", lambda arrays: arrays["topics"][:, 1]),
        ("Most agreed", lambda arrays: -arrays["disagreement"]),
    ],
)
def test_sorting(page, posts, label, scores):
    page.get_by_label("Sort by").select_option(label=label)
    values = scores(posts.arrays)
    assert values[shown_rows(page)[:10]] == pytest.approx(-np.sort(-values)[:10], abs=1e-3)


def test_words_match_the_starts_of_words_whatever_their_accents(page):
    for typed, rows in [("CAFE morn", range(0, 60, 3)), ("dog", range(4, 60, 3)), ("cat", [])]:
        page.get_by_label("Words").fill(typed)
        assert shown_rows(page) == list(rows)
    expect(page.get_by_role("status")).to_have_text("Nothing matches.")
    page.get_by_label("Words").fill("タワー")
    assert shown_rows(page) == list(range(2, 60, 3))
    page.get_by_role("button", name="Clear filters").click()
    expect(page.get_by_role("status")).to_have_text("60 posts")


def test_one_image_shows_its_distribution_weights_and_training_images(page, posts):
    page.locator(".card").nth(3).click()
    dialog = page.get_by_role("dialog", name="post 3")
    awe = posts.arrays["distribution"][3, 1]
    expect(dialog.locator(".bars li", has_text="awe")).to_have_text(f"awe{awe:.0%}")
    expect(dialog.locator(".bars li", has_text="gist")).to_have_text("gist25%")
    expect(dialog.locator(".example")).to_have_text(
        ["2.jpg50%70% sadness30% awe", "0.jpg20%90% awe10% sadness"]
    )
    expect(dialog.locator(".example img")).to_have_count(2)
    expect(dialog).to_contain_text("carry 70%")


def test_topics_and_emotions_show_their_words_and_best_images(page, posts):
    go_to(page, "Topics")
    sea = page.locator("#topics .panel").first
    expect(sea.locator(".word-list li")).to_have_text(["wave", "sand"])
    sea.locator(".tile").first.click()
    expect(page.locator("#detail-name")).to_have_text(
        posts.ids[posts.arrays["topics"][:59, 0].argmax()]
    )
    page.keyboard.press("Escape")
    go_to(page, "Emotions")
    joy = page.locator("#emotions .panel", has_text="joy")
    expect(joy.locator(".word-list li")).to_have_text(["glad", "yay"])
    expect(joy.locator(".tile img")).to_have_count(6)


def test_a_cell_of_the_map_opens_exactly_its_posts(page, posts):
    city, fear = (
        posts.arrays["topics"].argmax(1) == 1,
        posts.arrays["topic_emotions"].argmax(1) == 0,
    )
    expected = np.flatnonzero(city & fear).tolist()
    go_to(page, "Map")
    page.get_by_role("link", name=f"1 · city, fear: {len(expected)} posts").click()
    expect(page.get_by_role("status")).to_have_text(f"{len(expected)} of 60 posts")
    assert sorted(shown_rows(page)) == expected


def test_the_keyboard_alone_is_enough(page):
    page.keyboard.press("/")
    page.keyboard.type("post")
    for _ in range(12):
        if not page.locator(".card:focus").count():
            page.keyboard.press("Tab")
    for key in ("End", "ArrowUp", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail-name")).to_have_text("post 53")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#detail-name")).to_have_text("post 54")
    page.keyboard.press("Escape")
    expect(page.locator(".card:focus")).to_have_attribute("data-row", "54")
    expect(page.locator(".card:focus")).to_be_in_viewport()


def test_markup_stays_text_on_every_page(page, hostile):
    assert page.locator("h1").text_content() == hostile
    page.locator(".card").nth(1).click()
    expect(page.locator(".example")).to_have_count(2)
    assert page.locator("#detail-name").text_content() == hostile
    assert page.locator("blockquote").text_content() == hostile
    page.get_by_role("button", name="Close").click()
    for name in ("Emotions", "Topics", "Map"):
        go_to(page, name)
        assert hostile in page.locator(f"#{name.lower()}").text_content()
    assert page.locator("[onerror]").count() == 0


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    overflow = "node => node.scrollWidth - node.clientWidth"
    for name in ("Emotions", "Topics", "Map", "Gallery"):
        go_to(page, name)
        assert page.locator("html").evaluate(overflow) == 0, name
    page.locator(".card").nth(1).click()
    expect(page.locator(".example")).to_have_count(2)
    assert page.locator("#detail-body").evaluate(overflow) == 0
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)


def test_a_wrong_address_shows_the_gallery(page, report):
    page.goto(f"{report.as_uri()}#page=x&topic=99&emotion=-1&open=1e3&sort=none")
    expect(page.get_by_role("status")).to_have_text("60 posts")


def test_a_large_gallery_keeps_few_cards_and_reaches_its_end(page, tmp_path):
    shares = np.random.default_rng(0).dirichlet([1, 1], 10_000)
    about = store.Description(emotions=["awe", "fear"])
    index = store.assemble(about, {"ids": list(map(str, range(10_000)))}, {"distribution": shares})
    page.goto(jaxemo.report(index, tmp_path / "report").as_uri())
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.locator('.card[data-row="9999"]')).to_be_in_viewport()
    assert page.locator(".card").count() < 60
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Gallery", "Emotions"])


def test_a_report_of_text_alone(page, tmp_path):
    index = store.assemble(store.Description(noun="post"), {"ids": ["a"], "texts": ["Hello"]}, {})
    page.goto(jaxemo.report(index, tmp_path / "report").as_uri())
    page.locator(".card", has_text="Hello").click()
    expect(page.locator("blockquote")).to_have_text("Hello")
