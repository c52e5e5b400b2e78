// Selects an item when it, or one of its highlights, is clicked. See items_html.rs for the markup.
"use strict";

const list = document.getElementById("cards");
const text = document.querySelector("main");
const cards = Array.from(list.children);
const marks = Array.from(text.querySelectorAll("mark"));
const markStarts = marks.map((mark) => Number(mark.dataset.at));
let selected = [];

// The index of the first mark that starts at the byte `offset` or later.
function firstMarkFrom(offset) {
  let low = 0;
  let high = marks.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (markStarts[middle] < offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// A quote has several marks where another quote starts or ends inside it, and several
// pieces where another column interrupts it.
function marksOf(quote) {
  return quote.dataset.span.split(",").flatMap((piece) => {
    const [start, end] = piece.split(" ").map(Number);
    return marks.slice(firstMarkFrom(start), firstMarkFrom(end));
  });
}

// Highlights a card and all its quotes, and returns their marks.
function select(card) {
  const own = Array.from(card.querySelectorAll("[data-span]")).flatMap(marksOf);
  for (const element of selected) {
    element.classList.remove("selected");
  }
  selected = [card, ...own];
  for (const element of selected) {
    element.classList.add("selected");
  }
  return own;
}

// Shows the quote that was clicked, or else the first of the card.
function showInText(event) {
  const card = event.target.closest("li");
  if (!card) {
    return;
  }
  const own = select(card);
  const quote = event.target.closest("[data-span]");
  const first = quote ? marksOf(quote)[0] : own[0];
  first?.scrollIntoView({ block: "center" });
}

function showInList(event) {
  const mark = event.target.closest("mark");
  if (!mark) {
    return;
  }
  const card = cards[mark.dataset.card];
  select(card);
  card.scrollIntoView({ block: "center" });
}

list.addEventListener("click", showInText);
list.addEventListener("focusin", showInText);
text.addEventListener("click", showInList);
