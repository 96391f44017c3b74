// The list of cases and the one that is open. Every change of case goes through `open`, which keeps the address in step.

const PAGE = 50;
const isFramed = parent !== window; // there the address is the parent's to keep
const linkTo = (item) => `#case=${encodeURIComponent(item.id)}`;
const cases = new Map(data.cases.map((item) => [item.id, item]));

// The `page` says which cases are `matching`, makes a `row` of each, can `show` one, and can `clear` its filters.
function caseList(page) {
  const [rows, pane] = [byId("list"), byId("case")];
  const list = { matching: [], current: undefined, refresh, turnTo, redraw, start };
  const rowOf = (item) => make("li", {}, make("a", { href: linkTo(item), tabindex: -1 }, page.row(item)));
  const currentLink = () => rows.children[list.matching.indexOf(list.current)]?.firstChild;

  function showUpTo(count) {
    rows.append(...list.matching.slice(rows.children.length, Math.ceil(count / PAGE) * PAGE).map(rowOf));
    byId("more").hidden = rows.children.length === list.matching.length;
  }

  // The list is one stop for the Tab key, and the arrow keys move in it.
  function markCurrent() {
    showUpTo(list.matching.indexOf(list.current) + 1);
    for (const link of rows.querySelectorAll("[tabindex='0']")) Object.assign(link, { tabIndex: -1, ariaCurrent: null });
    const link = currentLink();
    Object.assign(link ?? rows.querySelector("a") ?? {}, { tabIndex: 0, ariaCurrent: link ? "true" : null });
    if (!link) return;
    const [row, side] = [link, rows.parentNode].map((element) => element.getBoundingClientRect());
    rows.parentNode.scrollTop += Math.min(row.top - side.top, 0) + Math.max(row.bottom - side.bottom, 0);
  }

  function show(item) {
    list.current = item;
    page.show(item, pane);
    markCurrent();
  }

  function announce(item, how) {
    if (isFramed) return item && parent.postMessage({ ragtriageCase: item.id }, "*");
    const address = item ? linkTo(item) : "#cases";
    if (how && address !== location.hash) history[how](null, "", address);
  }

  function open(item, how = "replaceState") {
    show(item);
    announce(item, how);
  }

  function relist() {
    list.matching = page.matching();
    byId("count").textContent = `${list.matching.length.toLocaleString("en")} of ${data.cases.length.toLocaleString("en")} cases`;
    rows.replaceChildren();
    showUpTo(PAGE);
  }

  function refresh() {
    relist();
    if (list.matching.includes(list.current)) markCurrent();
    else open(list.matching[0]);
  }

  function redraw(item) {
    rows.children[list.matching.indexOf(item)]?.replaceWith(rowOf(item));
    markCurrent();
  }

  function unhide(item) {
    if (!item || list.matching.includes(item)) return;
    page.clear();
    relist();
  }

  function turnTo(item, how) {
    unhide(item);
    open(item, how);
    pane.focus({ preventScroll: true });
    (pane.offsetLeft > rows.parentNode.offsetLeft ? byId("cases") : pane).scrollIntoView();
  }

  function follow(hash, how) {
    const id = new URLSearchParams(hash.slice(1)).get("case");
    if (id === null) return;
    turnTo(cases.get(id), cases.has(id) ? how : null);
    if (!cases.has(id)) pane.replaceChildren(make("p", {}, "This page has no case ", theirs("bdi", id), "."));
  }

  // An address that names no case stands for the first, and opens the page at its top.
  function followAddress() {
    if (location.hash.startsWith("#case=")) return follow(location.hash, null);
    unhide(data.cases[0]);
    show(data.cases[0]);
  }

  function start() {
    relist();
    const wanted = document.body.dataset.case;
    if (wanted !== undefined && !location.hash) follow(linkTo({ id: wanted }));
    else followAddress();
  }

  document.addEventListener("click", (event) => {
    const hash = event.target.closest("a")?.getAttribute("href");
    if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const section = byId(hash.slice(1));
    if (!section) return follow(hash, "pushState");
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
  rows.addEventListener("keydown", (event) => {
    const at = [...rows.children].indexOf(event.target.closest("li"));
    const next = list.matching[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.children.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    open(next);
    currentLink().focus();
  });
  pane.addEventListener("keydown", (event) => event.key === "Escape" && rows.querySelector("[tabindex='0']")?.focus());
  byId("more").addEventListener("click", () => {
    const shown = rows.children.length;
    showUpTo(shown + PAGE);
    rows.children[shown].firstChild.focus();
  });
  byId("filters").addEventListener("input", refresh);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", followAddress);
  return list;
}

const askedView = (item) => theirs("span", item.question.slice(0, 200), { class: "asked" });
