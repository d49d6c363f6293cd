"""Adds the digests of a folder's tables to those that ship in the package.

Run `ewn verify --deep` first. A digest that is already published is never changed.
"""

import argparse
import json
from pathlib import Path

from mustwin.ewn.tables.folder import folder_or_default, specs_in
from mustwin.ewn.tables.storage import table_format
from mustwin.ewn.tables.storage.reader import TableFile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path)
    folder = folder_or_default(parser.parse_args().tables)
    path = Path(table_format.__file__).with_name("digests.json")
    digests = json.loads(path.read_text())
    for spec in specs_in(folder):
        table = TableFile(folder, spec)
        if not table.check_digest():
            digests[spec.name] = table.digest
            print(f"Added {spec.name}")
    path.write_text(json.dumps(digests, indent=0, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
