"""A synthetic class for the starter set, whose members each write in their own way.

They say the same few things, as a real class does, and favour the same phrases.
"""

import copy
import random
import re

from kit import cell_of, code_cell, insert_after

PROSE = [
    "{|Basically, |In short, |I think |As we saw in class, |Intuitively, }"
    "{the fence|the perimeter|the length of fence|the circumference|the edge of the pond} "
    "{grows|scales|increases|goes up|rises} "
    "{linearly with|in proportion to|only as fast as|at the same rate as|directly with} "
    "{the radius|r|$r$|its radius|the size of the pond}.",
    "{But|However,|Meanwhile|On the other hand,|In contrast|And yet} "
    "{the area|the water|the surface|the amount of water|the enclosed area} "
    "{grows|scales|increases|depends|goes} "
    "{with the square of the radius|quadratically|as $r^2$|like pi r squared|much faster}.",
    "{So|Therefore|Hence|This means that|It follows that|As a result} "
    "{the ratio|fence per square metre|the cost per unit of water|perimeter over area} "
    "{is 2/r|equals $2/r$|falls|gets smaller|tends to zero|keeps shrinking} "
    "{as the pond grows|for large ponds|when r is big|as the radius increases|in the limit}.",
    "{For example|To check|For instance|Say|As a quick test}, {a pond|a circle|one} "
    "{of radius|with r =|measuring} # {needs|takes|has|requires} "
    "{about|roughly|around|just} # {m|metres} {of fence|of edge|round it} "
    "{for|to enclose|against} # {square metres|m2|units of area}.",
    "{If you|When we|Should one} {double|triple|halve|scale up} {the radius|r|the width}, "
    "{the fence|the boundary|the outline} {changes|is multiplied|moves} "
    "{by that factor|the same way|in step}, {while|whereas|but} "
    "{the area|the inside|the water} {changes by its square|does so twice|outruns it}.",
    "{This is|It is|That seems} {the same reason|also why|similar to why|like the way that} "
    "{big animals|large cells|tall buildings|cities|ice blocks|pizzas|storage tanks} "
    "{lose heat slowly|are cheaper per unit|have less surface|are more efficient|last longer}"
    "{| for their size| in general| than small ones}.",
]
AREAS = [
    "return math.pi * radius**2",
    "return math.pi * radius * radius",
    "@a = math.pi * radius ** 2\n    return @a",
    "@a = radius * radius\n    @b = @a * math.pi\n    return @b",
    "if radius < 0:\n        raise ValueError('{negative|bad radius|radius must be positive}')\n"
    "    return math.pi * pow(radius, 2)",
]
COMMENT = (
    "# {compute|work out|find|get|return|check|use|try} "
    "{the area|the formula|pi r squared|my answer|the result|a few values|the ratio} "
    "{from the notes|of the circle|for the pond|first|by hand|again|to be safe|here}"
)
SCRATCH = [
    "for @a in range(1, #):\n    print(@a, area(@a))",
    "@a = [area(@b) for @b in (#, #, #)]\n@a",
    "print(round(area(#), {1|2|3}))",
    "@a = #\n@b = 2 * math.pi * @a\nprint({@b / area(@a)|@b, area(@a)|area(@a) / @b})",
    "assert abs(area(1) - math.pi) < 1e-{6|8|9|12}",
    "import matplotlib.pyplot as plt\n@a = range(1, #)\n"
    "plt.plot(@a, [{2 / @b|area(@b)} for @b in @a])",
]
NAMES = "a x r res val result total out tmp size sq rad values ans surface k length fence".split()  # noqa: SIM905
SYNONYMS = {"grows": "expands", "the": "this", "fence": "fencing", "So": "Thus", "area": "region"}


def favoured(rng, options):
    return rng.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]


def fill(rng, template):
    text = re.sub(r"\{(.*?)\}", lambda found: favoured(rng, found[1].split("|")), template)
    text = re.sub(r"(?<=.)#", lambda _: str(favoured(rng, range(2, 60))), text)
    first, second = rng.sample(NAMES, 2)
    return text.replace("@a", first).replace("@b", second)


def honest(blank, rng):
    notebook = copy.deepcopy(blank)
    comment = f"    {fill(rng, COMMENT)}\n" if rng.random() < 0.5 else ""
    sentences = PROSE[:3] + rng.sample(PROSE[3:], rng.choice([0, 1, 1, 2, 3]))
    answers = {
        "q1-answer": f"def area(radius):\n{comment}    {fill(rng, favoured(rng, AREAS))}",
        "q2-answer": fill(rng, "pond = {area(RADIUS)|math.pi * RADIUS**2|19.63|19.6|15.7}"),
        "q3-answer": fill(rng, "doubling = '{B|b|A}'"),
        "q4-answer": fill(rng, "path_area = '{(r+w)**2 - r**2|2*r*w + w**2|w*(2*r + w)|w**2}'"),
        "q5": " ".join(fill(rng, sentence) for sentence in sentences),
    }
    for cell_id, source in answers.items():
        cell_of(notebook, cell_id)["source"] = source
    for template in rng.sample(SCRATCH, rng.choice([0, 1, 1, 2, 3])):
        comment = f"{fill(rng, COMMENT)}\n" if rng.random() < 0.5 else ""
        cell = code_cell(comment + fill(rng, template)) | {"id": f"{rng.getrandbits(32):08x}"}
        insert_after(notebook, rng.choice(["q1", "q2", "q4"]), cell)
    return notebook


def disguised(notebook, blank, rng):
    """A copy with new names, its sentences and added cells reordered, and some words changed."""
    notebook, released = copy.deepcopy(notebook), {cell["source"] for cell in blank["cells"]}
    ids = {cell["id"] for cell in blank["cells"]}
    for cell in notebook["cells"]:
        if cell["source"] in released:
            continue
        if cell["cell_type"] == "code":
            names = rf"\b({'|'.join(NAMES)})\b(?!.*')"
            lines = cell["source"].split("\n")
            cell["source"] = "\n".join(s if "#" in s else re.sub(names, r"my_\1", s) for s in lines)
        else:
            sentences = cell["source"].split(". ")
            rng.shuffle(sentences)
            words = ". ".join(sentences).split()
            cell["source"] = " ".join(
                SYNONYMS.get(w, w) if rng.random() < 0.5 else w for w in words
            )
    added = [cell for cell in notebook["cells"] if cell["id"] not in ids]
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["id"] in ids]
    if rng.random() < 0.5:  # pasted into their own notebook, where the cells get new ids
        added = [cell | {"id": f"{rng.getrandbits(32):08x}"} for cell in added]
    return insert_after(notebook, "q3", *reversed(added))


def hand_in_class(kit, size, copies, seed):
    """Hand in honest work and disguised copies. Returns the pairs that were planted."""
    rng, blank = random.Random(seed), kit.blank()
    work = {f"s{number:04}": honest(blank, rng) for number in range(size - copies)}
    planted = {(f"copy-of-{source}", source) for source in rng.sample(sorted(work), copies)}
    work |= {name: disguised(work[source], blank, rng) for name, source in sorted(planted)}
    for student, notebook in work.items():
        kit.submit(student, notebook)
    return planted
