// Long neighbours can push the group to check off the screen. A message at the top matters more.
if (!document.querySelector(".notice")) {
  document.querySelector(".groups [aria-current]")?.scrollIntoView({ block: "nearest" });
}
