let isUnloading = false;
addEventListener("beforeunload", () => (isUnloading = true));

// Updates a job's progress bar, and reloads the page when the job ends.
async function pollJobProgress(container) {
  try {
    const response = await fetch(container.dataset.progressUrl);
    // A job is deleted with its project.
    const job = response.status === 404 ? { active: false } : await response.json();
    if (!job.active) {
      // A reload would cancel a link that was just followed.
      if (!isUnloading) location.reload();
      return;
    }
    container.querySelector("progress").value = job.share;
    if (job.message) container.querySelector("[role=status]").textContent = job.message;
  } catch {
    container.querySelector("[role=status]").textContent = "Waiting for the server";
  }
  setTimeout(pollJobProgress, 300, container);
}

document.querySelectorAll("[data-progress-url]").forEach(pollJobProgress);

for (const input of document.querySelectorAll("[data-select-on-focus]")) {
  input.addEventListener("focus", () => input.select());
}

for (const selectAll of document.querySelectorAll("[data-tick-all]")) {
  selectAll.addEventListener("change", () => {
    for (const checkbox of document.getElementsByName(selectAll.dataset.tickAll))
      checkbox.checked = selectAll.checked;
  });
}

// The second click of a double click can reach the next page, and would submit a different form there.
addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const submitsForm = button?.type === "submit" && button.form?.getAttribute("method") === "post";
  if (submitsForm && event.detail > 1) event.preventDefault();
});
