// The owner's dealings with annotators: their links, exclusion and completion codes.

import { button, el, fill } from "./dom.js";
import { t } from "./language.js";
import { Refused, call } from "./server.js";

const absolute = (link) => new URL(link, location.href).href;

function copyButton(label, link) {
  const node = button(".quiet", label, async () => {
    try {
      await navigator.clipboard.writeText(absolute(link));
      node.textContent = t("copied");
    } catch {
      prompt(label, absolute(link));
    }
  });
  return node;
}

export function peopleTable(root, outcome, people, links, refresh) {
  const linkOf = new Map(links.map(({ annotator, link }) => [annotator, link]));
  const focused = [...root.querySelectorAll("button")].indexOf(document.activeElement);

  async function toggle({ annotator, excluded }) {
    if (!excluded && !confirm(t("confirmExclude", { annotator }))) return;
    await call("POST", "/exclude", { annotator, excluded: !excluded });
    const now = (await refresh()).annotators.find((person) => person.annotator === annotator);
    fill(outcome, excluded && el(now.set_aside ? "p.warning" : "p.right", {}, t("takenBack", now), now.set_aside > 0 && ` ${t("stayAside", now)}`));
  }

  const rows = people.map((person) =>
    el(person.excluded ? "tr.excluded" : "tr", {},
      el("th", { scope: "row" }, el("bdi", {}, person.annotator), el("small", {}, t(person.excluded ? "isExcluded" : person.role))),
      el("td.number", {}, person.answers.toLocaleString(), person.set_aside > 0 && el("small", {}, t("setAside", person))),
      el("td.number", {}, person.seconds_per_item?.toFixed(1) ?? "–"),
      el(person.gold_right < person.gold_checks / 2 ? "td.number.poor" : "td.number", {},
        person.gold_checks ? `${person.gold_right} / ${person.gold_checks}` : "–"),
      el("td.number", {},
        copyButton(t("copyLink"), linkOf.get(person.annotator)),
        button(".quiet", t(person.excluded ? "takeBack" : "exclude"), () => toggle(person)))));
  const head = el("tr", {}, el("td"), ["answers", "secondsPerItem", "goldRight"].map((name) => el("th.number", {}, t(name))), el("td"));
  fill(root, el("table", {}, el("thead", {}, head), el("tbody", {}, rows)));
  root.querySelectorAll("button")[focused]?.focus();
}

// A line to type in, whose `act` gives what to say about it.
function form(label, action, act) {
  const input = el("input", { required: true, maxlength: 100, autocomplete: "off", "aria-label": label, placeholder: label });
  const outcome = el("div", { role: "status" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      fill(outcome, await act(input.value));
      input.select();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      fill(outcome, el("p.warning", {}, error.message));
    }
  }
  return el("form", { onsubmit }, el("div.inline", {}, input, el("button", {}, action)), outcome);
}

export async function linksCard(refresh) {
  const entry = (await call("GET", "/links")).find(({ role }) => role === "entry").link;
  return el("section.card", {},
    el("h1", {}, t("links")),
    el("h2", {}, t("forCrowd")),
    el("p.faint", {}, t("entryHint")),
    copyButton(t("copyEntry"), entry),
    el("h2", {}, t("forTeam")),
    el("p.faint", {}, t("teamHint")),
    form(t("name"), t("add"), async (annotator) => {
      await call("POST", "/annotators", { annotator });
      await refresh();
      return el("p.right", {}, t("added", { annotator }));
    }));
}

export function codeCheck() {
  return el("section.card", {},
    el("h1", {}, t("checkCode")),
    form(t("code"), t("verify"), async (code) => {
      const found = await call("POST", "/verify", { code });
      return el(found.verdict === "valid" ? "p.right" : "p.warning", {}, t(`code-${found.verdict}`, found));
    }));
}
