"""Takes over what an interrupted build has left."""

from mustwin._core.jobs import for_each
from mustwin._core.progress import progress
from mustwin.ewn.tables._draft import Draft
from mustwin.ewn.tables._format import slab_checksum


def open_drafts(drafts: list[Draft], jobs: int) -> None:
    """Creates the files, and counts as done each slab that still matches its checksum."""
    listed = {draft: draft.listed_slabs() for draft in drafts}
    for draft in drafts:
        draft.create()
    values = {draft: draft.map() for draft in drafts if listed[draft]}
    if not values:
        return

    with progress("Resuming", sum(map(len, listed.values())), "slabs") as advance:

        def recheck(item: tuple[Draft, int]) -> None:
            draft, number = item
            slab, checksum = draft.layout.slab(number), listed[draft][number]
            if slab_checksum(values[draft][slab.start :][: slab.size]) == checksum:
                draft.checksums[number] = checksum
            advance(1)

        for_each(recheck, ((draft, n) for draft in values for n in sorted(listed[draft])), jobs)
    values.clear()  # Windows will not rename a mapped file.
