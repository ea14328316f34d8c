// A corpus can have thousands of files, and a form drops their paths. So send the folder as one file.
const input = document.querySelector("input[name=folder]");

input.form.addEventListener("formdata", ({ formData }) => {
  const files = [...input.files].filter((file) => !file.webkitRelativePath.includes("/."));
  if (files.length === 0) return;
  formData.set("folder", new File(files, "folder"));
  formData.set("folder_parts", JSON.stringify(files.map((file) => [file.webkitRelativePath, file.size])));
});
