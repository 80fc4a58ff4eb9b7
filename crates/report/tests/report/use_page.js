// Uses the report of page.rs as a reader would, and leaves a verdict in an output element.

const failures = [];
window.addEventListener("error", (event) => failures.push(event.message));
window.addEventListener("securitypolicyviolation", (event) => failures.push(`blocked ${event.blockedURI}`));

const find = (selector) => document.querySelector(selector);
const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);

function expect(what, actual, expected) {
  const [a, b] = [actual, expected].map((value) => JSON.stringify(value));
  if (a !== b) failures.push(`${what}: ${a} is not ${b}`);
}

// How many of the viewer's pixels pass `test`, given red, green, blue and how far across they are.
function countPixels(test) {
  const source = find("#viewer canvas");
  const context = new OffscreenCanvas(source.width, source.height).getContext("2d");
  context.drawImage(source, 0, 0);
  const { data } = context.getImageData(0, 0, source.width, source.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    count += test(data[at], data[at + 1], data[at + 2], ((at / 4) % source.width) / source.width);
  }
  return count;
}

function clickCell(fraction) {
  const { left, top, width } = find(".panel").getBoundingClientRect();
  find(".panel").dispatchEvent(new MouseEvent("click", { clientX: left + fraction * width, clientY: top + 2 }));
}

function pointAtColumn(index) {
  document.querySelectorAll(".column")[index].dispatchEvent(new MouseEvent("mouseenter"));
  return find("#residue").textContent;
}

function usePage() {
  const name = find("header p").textContent;
  expect("the name as text", [name.includes("onerror"), texts("td")[0]], [true, name]);
  expect("the first selection", find("#pair-title").firstChild.data, `first and ${name}`);
  expect("the heatmap's picture", find(".figure img").naturalWidth > 0, true);

  expect("the match line", texts(".column").map((text) => text[2]).join(""), "||||||||..........");
  const isGreen = (red, green, blue) => green > red + 40 && green > blue + 40;
  const isOrange = (red, green, blue) => red > green + 30 && green > blue + 30;
  expect("similarity colours", [countPixels(isGreen) > 200, countPixels(isOrange)], [true, 0]);
  find("[value=chain]").click();
  expect("chain colours", [countPixels(isGreen), countPixels(isOrange) > 200], [0, true]);
  find("#show-query").click();
  const inTheBreak = (red, green, blue, across) => blue < 250 && Math.abs(across - 0.5) < 0.05;
  expect("the chain break", [countPixels(isOrange) > 200, countPixels(inTheBreak)], [true, 0]);
  find("#show-target").click();
  expect("the hidden target", countPixels(isOrange), 0);
  expect("a superposed residue", pointAtColumn(0), "query D3 and target D3  ·  0.0 Å  ·  similarity 0.75");
  expect("a moved residue", pointAtColumn(17), "query Y20 and target A20  ·  12.0 Å  ·  similarity 0.75");

  clickCell(0.5);
  expect("the row of the clicked cell", texts(".selected td"), ["short", "1.0E-30"]);
  expect("gaps", texts(".column").map((text) => text[4]).join(""), "A--C");
  expect("a pair without cosines", find("[value=similarity]").disabled, true);
  clickCell(0.9);
  expect("a cell without a pair", [find("#no-pair").hidden, texts("#scores dd")], [false, ["1.000"]]);

  const evalues = () => texts("td.numeric").slice(0, 3);
  find("th.numeric button").click();
  expect("descending", evalues(), ["1.5E+02", "1.5E+02", "1.5E+02"]);
  find("th.numeric button").click();
  expect("ascending", evalues(), ["1.0E-30", "9.0E-05", "2.0E+00"]);
  find(".rows + .toolbar button:last-child").click();
  expect("missing last", texts("td.numeric").at(-1), "NA");
  find("[type=search]").value = "SHO";
  find("[type=search]").dispatchEvent(new Event("input"));
  expect("the filter", evalues(), ["1.0E-30"]);

  expect("injected code", [window.injected, document.images.length], [undefined, 1]);
  expect("requests", performance.getEntriesByType("resource").map((entry) => entry.name), []);
}

window.addEventListener("load", () => {
  try {
    usePage();
  } catch (error) {
    failures.push(String(error.stack ?? error));
  }
  document.body.appendChild(document.createElement("output")).append(failures.join("\n") || "passed");
});
