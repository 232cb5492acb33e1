// Keeps the page current, and sends its forms without leaving it.
"use strict";

const toast = document.querySelector("[data-toast]");
const served = new WeakMap(); // each part as the server last gave it
const offline = "The chief cannot be reached. What you see may be out of date.";
const unanswered = "The chief did not reply. Once it is back, this page shows whether that was done.";
let hiding, shifted = 0, latest = 0;

function say(text, stays) {
  toast.textContent = text;
  clearTimeout(hiding);
  if (!stays) hiding = setTimeout(() => (toast.textContent = ""), 6000);
}

const keyOf = (part) => part.dataset.key ?? "";
const parts = (root) => root.querySelectorAll("[data-live]");
for (const list of parts(document)) for (const part of list.children) served.set(part, part.outerHTML);

// A half-typed reply outlasts a look at another view.
const draftKey = (box) => "draft " + (box.closest(".ask")?.id ?? "");
function restoreDrafts() {
  for (const box of document.querySelectorAll("textarea")) box.value ||= sessionStorage.getItem(draftKey(box)) ?? "";
}
restoreDrafts();
document.addEventListener("input", ({ target }) => target.matches("textarea") && sessionStorage.setItem(draftKey(target), target.value));

// carry moves what the user has typed or opened to a part's new version.
function carry(old, next) {
  const [from, to] = [old, next].map((part) => part.querySelector("textarea"));
  if (from && to) to.value = from.value;
  if (old.open) next.open = true;
  const ticked = [...old.querySelectorAll("label:has(:checked)")].map((label) => label.textContent);
  for (const label of next.querySelectorAll("label")) label.control.checked = ticked.includes(label.textContent);
  const focused = from && document.activeElement === from;
  old.replaceWith(next);
  if (focused) to?.focus();
}

// retire removes a part that has gone, unless it holds words that were not sent.
function retire(old) {
  if (!old.querySelector("textarea")?.value) return old.remove();
  if (old.classList.contains("gone")) return;
  old.classList.add("gone");
  for (const button of old.querySelectorAll("button")) button.disabled = true;
  say("That question is no longer waiting. Your words stay until you clear them.", true);
}

function merge(list, fresh) {
  const old = new Map([...list.children].map((part) => [keyOf(part), part]));
  let previous;
  for (let next of [...fresh.children]) {
    const html = next.outerHTML, known = old.get(keyOf(next));
    old.delete(keyOf(next));
    if (known && served.get(known) === html && !known.classList.contains("gone")) next = known;
    else if (known) carry(known, next);
    else if (previous) previous.after(next);
    else list.prepend(next);
    served.set((previous = next), html);
  }
  old.forEach(retire);
}

const layout = () => [...document.querySelectorAll(".ask")].map((a) => [a.id, a.querySelector("[name=revision]").value, a.offsetTop, a.offsetHeight]).join();

async function refresh() {
  const turn = ++latest;
  const response = await fetch(location.href).catch(() => null);
  const html = await response?.text().catch(() => null);
  if (turn !== latest) return;
  if (response?.status === 401) return location.reload();
  if (!html || response.status > 500) return toast.textContent === unanswered || say(offline, true);
  if ([offline, unanswered].includes(toast.textContent)) say("");
  const fresh = new DOMParser().parseFromString(html, "text/html"), before = layout();
  document.title = fresh.title;
  for (const list of parts(fresh)) {
    const shown = document.querySelector(`[data-live="${list.dataset.live}"]`);
    if (shown) merge(shown, list);
  }
  restoreDrafts();
  if (layout() !== before) shifted = performance.now();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  // A tap aimed at one question must not land on another that has just moved there.
  if (form.closest(".ask") && shifted && performance.now() - shifted < 500) return say("The list has just moved, so nothing was sent.");
  form.ariaBusy = "true";
  const body = new URLSearchParams(new FormData(form, event.submitter));
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/plain" } });
    say(await response.text(), !response.ok);
    if (response.ok) {
      for (const box of (form.closest(".ask") ?? form).querySelectorAll("textarea")) {
        if (form.contains(box)) sessionStorage.removeItem(draftKey(box));
        box.value = "";
      }
      if (form.elements.once) form.elements.once.value = Math.random();
    }
  } catch {
    form.ariaBusy = null;
    return say(unanswered, true);
  }
  form.ariaBusy = null;
  await refresh();
  if (!form.isConnected) document.querySelector(".ask")?.focus({ preventScroll: true });
});

toast.addEventListener("click", () => say(""));
document.addEventListener("visibilitychange", () => document.hidden || refresh());
(async () => {
  for (let wait = 700; ; wait = 2000) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (!document.hidden) await refresh();
  }
})();
