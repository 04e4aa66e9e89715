// What test_whole_book.py measures inside the browser.

// Draws each SVG figure without its legends and grid, and looks for ink where a legend was.
async function figuresWithCoveredData(figures) {
  const covered = [];
  for (const [name, text] of Object.entries(figures)) {
    document.body.innerHTML = text;
    const svg = document.querySelector("svg");
    const boxes = [...svg.querySelectorAll("[id^=legend_]")].map((legend) => legend.getBBox());
    svg.querySelectorAll("[id^=legend_], [id^=xtick_], [id^=ytick_]").forEach((tag) => {
      tag.style.display = "none";
    });
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
    await image.decode();
    const { width, height } = svg.viewBox.baseVal;
    const canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas.drawImage(image, 0, 0, width, height);
    const isInked = (box) => {
      const { data } = canvas.getImageData(box.x + 2, box.y + 2, box.width - 4, box.height - 4);
      return data.some((value, at) => value < 250 && data[at | 3] === 255);
    };
    if (boxes.some(isInked)) covered.push(name);
  }
  return covered;
}

function channels(colour) {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data].map((value) => value / 255);
}

function backdrop(element) {
  if (!element) return [1, 1, 1];
  const [red, green, blue, alpha] = channels(getComputedStyle(element).backgroundColor);
  if (alpha === 1) return [red, green, blue];
  const behind = backdrop(element.parentElement);
  return [red, green, blue].map((value, at) => alpha * value + (1 - alpha) * behind[at]);
}

function contrast(...colours) {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const light = colours.map(([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b));
  return (Math.max(...light) + 0.05) / (Math.min(...light) + 0.05);
}

// Text, badges of the given kinds and figures whose contrast is under WCAG's 4.5.
function hardToRead(badges) {
  const article = document.querySelector("article");
  for (const kind of badges) {
    const badge = `<span class="sd-badge sd-bg-${kind} sd-bg-text-${kind}">${kind}</span>`;
    article.insertAdjacentHTML("beforeend", badge);
  }
  const shown = article.querySelectorAll("p, th, td, .caption-text, .sd-badge, img");
  const inkOf = (tag) => (tag.matches("img") ? "black" : getComputedStyle(tag).color);
  return [...shown]
    .filter((tag) => contrast(channels(inkOf(tag)), backdrop(tag)) < 4.5)
    .map((tag) => tag.outerHTML.slice(0, 120));
}
