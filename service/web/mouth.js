// Draws a mouth through the model's 15 points.

const JAW_HALF_WIDTH = 46;
const JAW_RISE = 34;

/** `at(name)` gives a point's `[x, y]`, with y downwards. */
export function drawMouth(at) {
  const [right, left, chin] = ["corner_r", "corner_l", "chin"].map(at);
  const edge = (name) => [right, ...["r", "mid", "l"].map((side) => at(`${name}_${side}`)), left];
  const [upperOut, upperIn, lowerIn, lowerOut] = ["upper_out", "upper_in", "lower_in", "lower_out"].map(edge);
  const jaw = (side) => `${chin[0] + side * JAW_HALF_WIDTH},${chin[1] - JAW_RISE}`;
  const bend = (side) => `${chin[0] + side * JAW_HALF_WIDTH * 0.6},${chin[1]}`;
  const paths = {
    lips: outline(upperOut, lowerOut),
    inside: outline(upperIn, lowerIn),
    chin: `M${jaw(-1)} Q${bend(-1)} ${chin} Q${bend(1)} ${jaw(1)}`,
    points: [...upperOut, ...upperIn, ...lowerIn, ...lowerOut, chin].map((point) => `M${point}h0`).join(" "),
  };
  for (const [name, path] of Object.entries(paths)) document.querySelector(`#mouth .${name}`).setAttribute("d", path);
}

function outline(upper, lower) {
  return `M${upper[0]} ${curve(upper)} ${curve(lower.toReversed())} Z`;
}

/** A Catmull-Rom spline from the first point through the others, as Bézier segments. */
function curve(points) {
  const handle = (index, direction) => {
    const [previous, next] = [points[index - 1] ?? points[index], points[index + 1] ?? points[index]];
    return points[index].map((value, axis) => value + (direction * (next[axis] - previous[axis])) / 6);
  };
  return points.slice(1).map((point, index) => `C${handle(index, 1)} ${handle(index + 1, -1)} ${point}`).join(" ");
}
