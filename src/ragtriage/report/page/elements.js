"use strict";
// Making elements. Users' text enters the page as text nodes only.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function fill(select, anything, choices) {
  select.append(make("option", { value: "" }, anything), ...choices.map(([value, name]) => make("option", { value }, name)));
  return select;
}

// By most of its words. A browser goes by the first letter, which may be that of a product's name.
function direction(text) {
  const words = text.slice(0, 2000).match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const leftward = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return leftward && 2 * leftward >= words.length ? "rtl" : "ltr";
}

const theirs = (tag, text, attributes = {}) => make(tag, { dir: direction(text), ...attributes }, text);

// Words in quotation marks are the user's, and may run from right to left.
const quoting = (text) => (text ?? "").split(/(?<=“)([^“”]+)/).map((piece, n) => (n % 2 ? theirs("bdi", piece) : piece));

// Rounded as Python does, where an exact half goes to the even digit: the rest of the page comes from there.
function number(value, digits = 2) {
  const isExact = Number.isInteger(value * 2 ** (digits + 1));
  const exactly = { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" };
  return isExact ? value.toLocaleString("en", exactly) : value.toFixed(digits);
}
