"""People's names, stored as "Given Family" however the file wrote them."""

import re

from rag.text.words import fold

_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV)\.?")
_PARTICLES = frozenset("van von de der den del della di da dos du la le ter ten bin al el".split())
_NOBODY = frozenset({"others", "et al", "et al.", "anonymous", "[anonymous]", "[no author name available]"})


def _is_initials(word: str) -> bool:
    return word.isupper() and (len(word) <= 3 or ("." in word and len(word) <= 12))


def natural_order(name: str) -> str:
    name = " ".join(re.sub(r"\(\d+\)", "", name).split())  # Scopus appends its author id.
    if name.endswith(","):  # How reference managers mark an organisation.
        return name[:-1]
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    parts = [part for part in parts if part not in suffixes]
    if len(parts) == 2:
        return " ".join([parts[1], parts[0], *suffixes])
    pieces = " ".join(parts).split()
    initials: list[str] = []
    while len(pieces) > 1 and _is_initials(pieces[-1]) and not _SUFFIX.fullmatch(pieces[-1]):
        initials.insert(0, pieces.pop())
    # "Meta AI" has the shape of "Smith AB"; readers of formats that write the latter add the dots.
    dotted = any("." in initial for initial in initials)
    return " ".join([*initials, *pieces, *suffixes]) if dotted else name


def dot_initials(name: str) -> str:
    """MEDLINE's "Smith AB" as "Smith A.B."."""
    return re.sub(r"(?<=[^\W\dA-Z] )[A-Z]{1,3}$", lambda found: ".".join(found[0]) + ".", name.strip())


def split_people(text: str) -> list[str]:
    """One field that holds several names, separated by semicolons, "and", or commas."""
    if re.search(r"[;|\n]", text):
        return clean_people([dot_initials(name) for name in re.split(r"[;|\n]", text)])
    names: list[str] = []
    for group in re.split(r",?\s+(?:and|&)\s+", text):
        parts = [part.strip() for part in group.split(",") if part.strip()]
        if _are_family_given_pairs(parts):
            names += [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]
        else:
            for part in parts:
                if names and _SUFFIX.fullmatch(part):
                    names[-1] += f" {part}"
                else:
                    names.append(
                        dot_initials(part.rstrip("."))
                        if re.search(r" [A-Z]{2}\.$", part)
                        else dot_initials(part)
                    )
    return clean_people(names)


def _are_family_given_pairs(parts: list[str]) -> bool:
    def is_family(part: str) -> bool:
        return len([word for word in part.split() if word.lower() not in _PARTICLES]) == 1

    return len(parts) % 2 == 0 and all(
        is_family(family) or all(map(_is_initials, given.split()))
        for family, given in zip(parts[::2], parts[1::2], strict=True)
    )


def clean_people(names: list[str]) -> list[str]:
    return [name for name in map(natural_order, names) if name and name.lower() not in _NOBODY]


def given_and_family(name: str) -> tuple[str, str]:
    pieces = name.split()
    cut = len(pieces) - 1
    if cut > 1 and _SUFFIX.fullmatch(pieces[cut]):
        cut -= 1
    while cut > 1 and pieces[cut - 1].lower() in _PARTICLES:
        cut -= 1
    return " ".join(pieces[:cut]), " ".join(pieces[cut:])


def name_parts(name: str) -> list[str]:
    return [part for part in re.findall(r"[^\W_]+", fold(name)) if part not in ("jr", "sr", "ii", "iii")]


def family_name(name: str) -> str:
    return "".join(name_parts(name)[-1:])


def is_same_person(typed: str, stored: str) -> bool:
    """A family name alone matches; a given name must agree, in full or as an initial."""
    wanted, known = name_parts(natural_order(typed)), name_parts(stored)
    if not wanted or not known:
        return False
    if sorted(wanted) == sorted(known) or wanted == known[-len(wanted) :]:
        return True
    if wanted[-1] != known[-1] or len(known) < 2:
        return False
    return wanted[0] == known[0] or (min(len(wanted[0]), len(known[0])) == 1 and wanted[0][0] == known[0][0])
