// Keys for the judging queues. A case leaves the screen only once the server has stored its answer.
const REQUEST_TIMEOUT_MS = 15_000;
// The button of the answer that the server has not acknowledged.
let unsavedButton = null;

const getCaseElement = () => document.getElementById("case");
const isBusy = () => getCaseElement().ariaBusy === "true";

function showError(text) {
  const problem = document.getElementById("problem");
  problem.textContent = text;
  problem.hidden = false;
}

// The pronoun's sentence must not lie under the answers, which stick to the foot of the window.
function scrollToPronoun() {
  const sentence = getCaseElement().querySelector("td mark.pronoun")?.closest("tr");
  const answers = getCaseElement().querySelector(".answer");
  if (!sentence || !answers) return;
  scrollBy(0, Math.max(sentence.getBoundingClientRect().bottom - answers.getBoundingClientRect().top + 8, 0));
}

// Shows the case in the response. Returns an error message, or "" on success.
async function loadCase(url, options = {}) {
  getCaseElement().ariaBusy = "true";
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const next = page.getElementById("case");
    if (response.status === 400 && next) return page.getElementById("problem").textContent;
    if (response.status === 404) return "The queue has been closed, or this case deleted.";
    if (response.status === 403 || (response.ok && !next)) return "Sign in again in another tab.";
    // A conflict shows the case again, with the answers that are stored now.
    const isConflict = response.status === 409 && next;
    if (!response.ok && !isConflict) return `The server answered with error ${response.status}.`;
    getCaseElement().replaceWith(next);
    history.replaceState(null, "", response.url);
    next.focus({ preventScroll: true });
    scrollToPronoun();
    return "";
  } catch {
    return "The server cannot be reached.";
  } finally {
    getCaseElement().ariaBusy = "false";
  }
}

async function saveAnswer(form, button) {
  const body = new FormData(form);
  if (button?.name) body.set("answer", button.value);
  if (!body.has("answer")) return showError("Pick at least one form, or one of the other answers.");
  // Signing in again changes the token, and the cookie has the new one.
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  if (token) body.set("csrfmiddlewaretoken", token);
  unsavedButton = button;
  const reason = await loadCase(form.action, { method: "POST", body });
  if (!reason) {
    unsavedButton = null;
    return;
  }
  const answer = button?.name ? `“${button.childNodes[1].textContent.trim()}”` : "Your choice";
  showError(`${answer} is not saved. ${reason} Press Enter to send it again.`);
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".answer")) return;
  event.preventDefault();
  if (!isBusy()) void saveAnswer(event.target, event.submitter);
});

// Ticking a form after a failed "Bad translation" is a new answer, which Enter must send instead.
document.addEventListener("change", () => {
  if (unsavedButton) unsavedButton = getCaseElement().querySelector('[data-key="Enter"]');
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("#case a[data-key]");
  if (!link) return;
  event.preventDefault();
  // Moving on would drop an answer that is not saved.
  if (isBusy() || unsavedButton) return;
  const reason = await loadCase(link.href);
  if (reason) showError(reason);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const isEnter = event.key === "Enter";
  if (isEnter && event.target.matches("a, button")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = (isEnter && unsavedButton) || getCaseElement().querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  // A key that comes while the next case is loading was not meant for a case that nobody has seen.
  if (!isBusy()) control.click();
});

addEventListener("beforeunload", (event) => {
  if (unsavedButton) event.preventDefault();
});

scrollToPronoun();
