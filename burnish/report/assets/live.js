
// Under `--serve`: take over the parts that changed, and leave the reader's place alone.

const PAUSE = 2000;
const parts = (page) => [...page.querySelectorAll("[data-part]")];
const drawn = new Map(parts(document).map((part) => [part.id, part.outerHTML]));
let version = "";

function takeOver(page) {
  document.title = page.title;
  const open = [...document.querySelectorAll("details[open]")].map((details) => details.id);
  for (const part of parts(page)) {
    if (drawn.get(part.id) === part.outerHTML) continue;
    drawn.set(part.id, part.outerHTML);
    keepingFocus(() => byId(part.id).replaceWith(part));
  }
  for (const id of open) byId(id)?.setAttribute("open", "");
  if (drawn.get("data") !== page.getElementById("data").textContent) {
    drawn.set("data", page.getElementById("data").textContent);
    load(page);
  }
}

async function follow() {
  try {
    const reply = await fetch(location.pathname, { headers: { "If-None-Match": version } });
    if (reply.status === 200) {
      version = reply.headers.get("ETag");
      takeOver(new DOMParser().parseFromString(await reply.text(), "text/html"));
    }
  } catch {
    byId("following")?.replaceChildren("No longer following");
    return;
  }
  if (byId("following")) setTimeout(follow, PAUSE);
}

drawn.set("data", byId("data").textContent);
if (byId("following")) setTimeout(follow, PAUSE);
