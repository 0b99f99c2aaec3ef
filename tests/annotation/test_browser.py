"""Both tasks in a real browser, from the instructions to the figures."""

import json

import pytest

from corpustools.annotation import study_status

from .driving import PHONE, click, press, shows, stored


def answer_all(page, answers, act, send):
    """`answers` is by a word of the anaphor's sentence, since the order of the questions is random."""
    for number in range(len(answers)):
        shows(page, f"Question {number + 1} of {len(answers)}")
        sentence = page.locator(".passage p:has(.anaphor)").inner_text()
        act(page, *next(steps for word, steps in answers.items() if word in sentence), send)
    return page.locator(".code").inner_text()


def practise(page, answers, act, check, go_on):
    for number, steps in enumerate(answers, 1):
        shows(page, f"Practice {number} of 3")
        act(page, *steps, check)
        shows(page, "Right.")
        act(page, go_on)


def verdicts(run, study, *codes):
    return [(row["annotator"], row["verdict"]) for row in run("annotate", "verify", study, *codes).rows()]


def test_bridging_runs_from_practice_to_scores_by_mouse_and_by_keyboard(make, launch, visit, run):
    study = make("bridging", None)
    links = launch(study).links

    page = visit(links["entry"] + "?workerId=mouse")
    click(page, "Start the practice", "harbour", "Check")
    shows(page, "Not quite")
    shows(page, "Practice 1 of 3")
    practise(page, [["harbour", "harbour", "ship"], ["Reader"], ["None"]], click, "Check", "Next")
    by_mouse = answer_all(page, {"roof": ["Writer", "house", "house"], "garden": ["house", "None"]}, click, "Next")

    page = visit(links["a"])
    shows(page, "How to answer")
    press(page, "Enter")
    practise(page, [["ArrowLeft"] * 3 + ["Space"], ["3"], ["1"]], press, "Enter", "Enter")
    answers = {"roof": ["ArrowLeft", "ArrowLeft", "Space"], "garden": ["ArrowLeft", "Space"]}
    by_keys = answer_all(page, answers, press, "Enter")

    assert verdicts(run, study, by_mouse, by_keys) == [("mouse", "valid"), ("a", "valid")]
    judgments = run("annotate", "export", study).stdout
    scores = run("essentiality", input=judgments).rows()
    assert {(row["anaphor_text"], row["antecedent"]): float(row["score"]) for row in scores} == {
        ("roof", "d.1:3-4"): 4 / 4,
        ("roof", "[Writer]"): 1 / 4,
        ("garden", "d.1:3-4"): 2 / 4,
        ("garden", "[NULL]"): 2 / 4,
    }
    # 13 pairs, 3 of them disputed; the 26 labels are 21 zeros, 2 ones and 3 twos.
    figures = json.loads(run("agree", "--json", input=judgments).stdout)
    assert (figures["items"], figures["judgments"]) == (13, 26)
    alpha = 1 - 25 * 6 / (26**2 - 21**2 - 2**2 - 3**2)
    assert figures["measures"]["alpha"]["value"] == pytest.approx(alpha, abs=1e-4)


def test_one_anaphora_runs_from_practice_to_ana_ant_by_mouse_and_by_keyboard(make, serve, visit, run):
    study = make("one-anaphora", None)
    links = serve(study).links
    absent, left = "Its antecedent is not here", "ArrowLeft"

    page = visit(links["a"])
    click(page, "Start the practice")
    practise(page, [["Yes", "envelopes"], ["No"], ["Yes", absent]], click, "Check", "Next")
    answers = {"new": ["red", "kettle"], "day": ["No"], "blue": [absent], "old": ["No"]}
    by_mouse = answer_all(page, answers, click, "Next")

    page = visit(links["entry"])
    shows(page, "Your worker id")
    page.keyboard.type("keys\n")
    shows(page, "Is it an anaphor?")
    press(page, "Enter")
    practise(page, [["y", *[left] * 6, "Space"], ["n"], ["y", "x"]], press, "Enter", "Enter")
    answers = {
        "new": [*[left] * 6, "Shift+ArrowLeft"],
        "day": ["n"],
        "blue": [*[left] * 11, "Space"],
        "old": ["x"],
    }
    by_keys = answer_all(page, answers, press, "Enter")

    assert verdicts(run, study, by_mouse, by_keys) == [("a", "valid"), ("keys", "valid")]
    steps = json.loads(run("agree", "--json", input=run("annotate", "export", study).stdout).stdout)["steps"]
    # Three of four agree, with five yeses in eight answers. Then one of two, with answers used 2, 1 and 1 times.
    kappas = [(3 / 4 - 34 / 64) / (1 - 34 / 64), (1 / 2 - 6 / 16) / (1 - 6 / 16)]
    assert [step["measures"]["fleiss"]["value"] for step in steps.values()] == pytest.approx(kappas, abs=1e-4)

    page = visit(links["owner"])
    shows(page, "0.467")
    page.get_by_role("link", name="Adjudication").click()
    shows(page, "Dispute 1 of 2")
    assert [" ".join(card.split()) for card in page.locator(".answer").all_inner_texts()] == [
        f"a ⇧1 {absent}",
        "keys ⇧2 a new one .",
    ]
    press(page, "Shift+Digit2", "Enter")
    shows(page, "Dispute 2 of 2")
    click(page, absent, "Decide")
    shows(page, "All disputes are decided")
    gold = run("standoff", "write", input=run("annotate", "export", study, "--gold").stdout).stdout
    assert gold == "ANA d.2 4 5\nANT d.1 3 5\nANA d.4 4 5\nANT d.2 4 5\nANA d.5 2 3\n"


def test_the_bridging_page_insists_on_an_answer_with_one_most_essential_noun(make, serve, visit):
    study = make(
        "bridging", candidates="anaphor\tantecedent\nd.2:1-2\td.1:3-4\nd.2:1-2\td.1:6-7\nd.2:1-2\td.1:2-7\n"
    )
    page = visit(serve(study).links["a"], **PHONE)
    for name, warning in [("Start", ""), ("Next", "Select at least one"), ("house", ""), ("garden", "")]:
        page.get_by_role("button", name=name, exact=True).tap()
        if warning:
            shows(page, warning)
    click(page, "Next")
    shows(page, "a second time")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    click(page, "a house with a garden", "a house with a garden", "Next")
    shows(page, "Thank you")
    assert stored(study, "label") == [1, 1, 2, 0, 0, 0, 0, 0]


def test_an_annotator_resumes_goes_back_and_changes_an_answer(many, serve, visit):
    study = many(3)
    link = serve(study).links["a"]
    page = visit(link)
    click(page, "Start", "No", "Next")
    shows(page, "Question 2 of 3")
    click(page, "Its antecedent is not here")
    context = page.context
    page.close()
    page = context.new_page()
    page.goto(link)
    shows(page, "Question 2 of 3")
    assert page.locator("[aria-pressed=true]").count() == 2
    press(page, "b")
    shows(page, "Question 1 of 3")
    shows(page, "No", "[aria-pressed=true]")
    press(page, "x", "Enter")
    shows(page, "Question 2 of 3")
    assert stored(study) == [""]


def test_an_answer_given_while_the_server_is_down_is_kept_and_sent_later(many, launch, visit):
    study = many(3)
    server = launch(study)
    page = visit(server.links["a"])
    click(page, "Start", "No")
    server.kill()
    click(page, "Next")
    page.get_by_role("alert").get_by_text("Your answer is kept").wait_for()
    launch(study, server.port)
    shows(page, "Question 2 of 3")
    assert page.get_by_role("alert").count() == 0
    assert stored(study) == ["[NULL]"]

    context = page.context
    context.set_offline(True)
    press(page, "x", "Enter")
    page.get_by_role("alert").wait_for()
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(server.links["a"])
    shows(page, "Question 3 of 3")
    assert sorted(stored(study)) == ["", "[NULL]"]


def test_an_answer_past_the_limit_on_requests_is_kept_and_sent_later(many, serve, visit):
    study = many(3)
    page = visit(serve(study).links["a"], locale="ja-JP")
    click(page, "始める", "いいえ")
    page.route("**/answer", lambda route: route.fulfill(status=429, headers={"Retry-After": "1"}))
    press(page, "Enter")
    page.get_by_role("alert").get_by_text("リクエストが多すぎます。回答は保持されており").wait_for()
    click(page, "English")
    page.get_by_role("alert").get_by_text("Too many requests").wait_for()
    assert stored(study) == []
    page.unroute("**/answer")
    shows(page, "Question 2 of 3")
    assert (page.get_by_role("alert").count(), stored(study)) == (0, ["[NULL]"])


def test_markup_in_the_corpus_a_worker_id_and_the_config_shows_as_text(make, serve, visit):
    word, worker = "<img/src=x>&amp;", "<i>w</i>\"'><img src=x>"
    config = "practice = []\ntitle = '<u>t</u>'\ninstructions = 'Mind **<s>this</s>**'"
    study = make(config=config, text=[f"{word} one"], candidates="anaphor\nd.1:1-2\n")
    links = serve(study).links

    def is_plain(page, *texts):
        for text in texts:
            shows(page, text)
        return page.locator("img, i, u, s").count() == 0

    page = visit(links["entry"])
    page.get_by_label("Your worker id").fill(worker)
    click(page, "Start")
    assert is_plain(page, worker, "<u>t</u>", "<s>this</s>")
    click(page, "Start", word)
    assert is_plain(page, word)
    click(page, "Next")
    code = page.locator(".code").inner_text()
    page = visit(links["a"])
    click(page, "Start", "No", "Next")
    shows(page, "Thank you")

    page = visit(links["owner"])
    page.get_by_label("Code", exact=True).fill(code)
    click(page, "Check")
    assert is_plain(page, f"Valid: {worker}")
    page.get_by_role("link", name="Adjudication").click()
    assert is_plain(page, "Dispute 1 of 1", worker, word)
    assert (stored(study, "annotator"), stored(study, "antecedent_text")) == (["a", worker], ["", word])


def test_a_worker_id_opens_only_in_the_browser_that_first_used_it(many, serve, visit):
    link = serve(many(3)).links["entry"] + "?PROLIFIC_PID=w1"
    page = visit(link)
    click(page, "Start", "No", "Next")
    shows(page, "Question 2 of 3")
    shows(visit(link), "already started in another browser")
    page.goto(link)
    shows(page, "Question 2 of 3")


def test_the_interface_follows_the_browser_and_switches_without_losing_the_selection(make, serve, visit):
    page = visit(serve(make("bridging")).links["a"], locale="ja-JP")
    click(page, "始める", "書き手", "English")
    shows(page, "Writer", "[aria-pressed=true]")
    names = [
        page.evaluate("async (file) => Object.keys((await import(file)).default)", f"/static/words-{language}.js")
        for language in ("en", "ja")
    ]
    assert names[0] == names[1]


def test_the_owner_excludes_an_annotator_and_downloads_the_rest(make, join, serve, visit):
    study = make()
    for name in "ab":
        join(study, name).finish()
    links = serve(study).links
    page = visit(links["owner"])
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Exclude")
    shows(page, "of excluded annotators (4)")
    with page.expect_download() as download:
        page.get_by_role("link", name="Judgments, tsv").click()
    assert [line.split("\t")[5] for line in download.value.path().read_text().splitlines()[1:]] == ["b"] * 4
    assert study_status(study)["answers"] == 4
    shows(visit(links["a"]), "closed this link")


def test_dragging_selects_several_words_and_keys_rest_while_the_instructions_are_open(make, serve, visit):
    study = make(candidates="anaphor\nd.2:4-5\n")
    page = visit(serve(study).links["a"])
    click(page, "Start")
    first, last = (page.get_by_role("button", name=word, exact=True) for word in ("my", "kettle"))
    first.drag_to(last)
    press(page, "?")
    shows(page, "Leave out articles", "dialog")
    press(page, "n", "Escape")
    page.wait_for_selector("dialog", state="detached")
    press(page, "Enter")
    shows(page, "Thank you")
    assert stored(study, "antecedent_text") == ["my red kettle"]
