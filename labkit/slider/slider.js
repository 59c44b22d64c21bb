(() => {
  const [LEFT, RIGHT, TOP, BOTTOM] = [50, 310, 8, 150];
  const whole = (n) => n.toLocaleString("en-US");
  const short = (n, digits = 3) => n.toLocaleString("en-US", { maximumSignificantDigits: digits });
  const tick = (share) => `${Math.round(100 * share)}%`;
  const percent = (share) => (Number.isNaN(share) ? "undefined" : `${(100 * share).toFixed(1)}%`);

  function add(parent, tag, attributes, text = "") {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  // An axis is {name, values, low, high, ticks, format}. A guide is [label, y at left, y at right].
  function chart(panel, x, y, guides, at, caption) {
    panel.querySelector("span").textContent = caption;
    panel.querySelector("svg")?.remove();
    const label = `${panel.querySelector("b").textContent}. ${caption}`;
    const svg = add(panel, "svg", { viewBox: "0 0 320 186", role: "img", "aria-label": label });
    const across = (value) => LEFT + ((RIGHT - LEFT) * (value - x.low)) / (x.high - x.low);
    const up = (value) => BOTTOM - ((BOTTOM - TOP) * (value - y.low)) / (y.high - y.low);
    const write = (text, px, py, anchor, more) =>
      add(svg, "text", { x: px, y: py, "text-anchor": anchor, ...more }, text);
    for (const value of x.ticks) {
      add(svg, "path", { class: "ls-grid", d: `M${across(value)},${TOP}V${BOTTOM}` });
      write(x.format(value), across(value), BOTTOM + 15, "middle");
    }
    for (const value of y.ticks) {
      add(svg, "path", { class: "ls-grid", d: `M${LEFT},${up(value)}H${RIGHT}` });
      write(y.format(value), LEFT - 4, up(value) + 4, "end");
    }
    write(x.name, (LEFT + RIGHT) / 2, BOTTOM + 31, "middle");
    write(y.name, -(TOP + BOTTOM) / 2, 10, "middle", { transform: "rotate(-90)" });
    guides.forEach(([name, from, to], i) => {
      if (Number.isNaN(from)) return;
      add(svg, "path", { class: "ls-guide", d: `M${LEFT},${up(from)}L${RIGHT},${up(to)}` });
      if (from !== to) write(name, (LEFT + RIGHT) / 2 + 10, up((from + to) / 2) + 12, "start");
      else write(name, i ? RIGHT - 2 : LEFT + 3, up(from) - 4, i ? "end" : "start");
    });
    const points = x.values.map((value, i) => [across(value), up(y.values[i])]);
    const defined = (point) => point.every(Number.isFinite);
    add(svg, "polyline", { class: "ls-curve", points: points.filter(defined).join(" ") });
    if (defined(points[at])) add(svg, "circle", { cx: points[at][0], cy: points[at][1], r: 6 });
  }

  function rates(name, values) {
    return { name, values, low: 0, high: 1, ticks: [0, 0.25, 0.5, 0.75, 1], format: tick };
  }

  function amounts(name, values, low, high) {
    const rough = (high - low) / 5;
    const unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough);
    const ticks = [0, 1, 2, 3, 4, 5].map((i) => (Math.ceil(low / step) + i) * step || 0);
    return { name, values, low, high, ticks: ticks.filter((t) => t <= high), format: (t) => short(t, 6) };
  }

  function start(root) {
    const data = JSON.parse(root.dataset.counts);
    const { thresholds, true_positives: tp, false_positives: fp } = data;
    const [positives, negatives, last] = [tp[0], fp[0], thresholds.length - 1];
    const n = positives + negatives;
    const part = (name) => root.querySelector(`[data-part=${name}]`);
    const recall = tp.map((count) => count / positives);
    const falseRate = fp.map((count) => count / negatives);
    const precision = tp.map((count, i) => count / (count + fp[i]));
    let [miss, alarm] = [data.miss_cost, data.alarm_cost];

    function draw() {
      const at = part("threshold").valueAsNumber;
      const typed = [part("miss"), part("alarm")];
      const valid = typed.every((input) => input.checkValidity());
      if (valid) [miss, alarm] = typed.map((input) => input.valueAsNumber);
      const cost = tp.map((count, i) => (miss * (positives - count) + alarm * fp[i]) / n);
      const best = cost.indexOf(Math.min(...cost));
      const named = (i) => String(thresholds[i]);
      const cheapest = { [cost[0]]: "flag everybody", [cost[last]]: "flag nobody" }[cost[best]];

      part("value").textContent = named(at);
      part("threshold").setAttribute("aria-valuetext", named(at));
      const counts = { tp: tp[at], fn: positives - tp[at], fp: fp[at], tn: negatives - fp[at] };
      for (const [name, count] of Object.entries(counts)) part(name).textContent = whole(count);
      part("verdict").textContent = valid
        ? `This flags ${percent((tp[at] + fp[at]) / n)} and costs ${short(cost[at])} per case. ` +
          `Flagging nobody costs ${short(cost[last])}, and flagging everybody ${short(cost[0])}.`
        : `Each cost must be a number of 0 or more. The chart still uses ${miss} and ${alarm}.`;
      chart(
        part("cost"),
        amounts("Threshold", thresholds, thresholds[0], thresholds[last]),
        amounts("Cost per case", cost, 0, 1.18 * Math.max(...cost) || 1),
        [["flag everybody", cost[0], cost[0]], ["flag nobody", cost[last], cost[last]]],
        at,
        `Cheapest on this data: ${cheapest ?? named(best)}, at a cost of ${short(cost[best])}`,
      );
      chart(
        part("roc"),
        rates("False positive rate", falseRate),
        rates("Recall", recall),
        [["chance", 0, 1]],
        at,
        `Recall ${percent(recall[at])}, false positive rate ${percent(falseRate[at])}`,
      );
      chart(
        part("pr"),
        rates("Recall", recall),
        rates("Precision", precision),
        [["chance", positives / n, positives / n]],
        at,
        `Precision ${percent(precision[at])}, recall ${percent(recall[at])}`,
      );
    }

    for (const input of root.querySelectorAll("input")) {
      input.autocomplete = "off"; // or Back would restore the inputs, but not the figures
      input.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrow keys
    }
    Object.assign(part("threshold"), { max: last, value: data.start });
    Object.assign(part("miss"), { required: true, value: miss });
    Object.assign(part("alarm"), { required: true, value: alarm });
    part("source").textContent = `n = ${whole(n)}. ${data.source}`;
    root.classList.toggle("ls-without-costs", !data.with_costs);
    part("still").remove();
    part("live").hidden = false;
    root.addEventListener("input", draw);
    draw();
  }

  // A page may hold several sliders, and each brings this script.
  for (const still of document.querySelectorAll(".labkit-slider[data-counts] > [data-part=still]")) {
    start(still.parentElement);
  }
})();
