"""python3 licences.py CARGO_TREE_OPTION...: prints the licences of the crates that a build links."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NOTICE = re.compile(r"(licen[cs]e|copying|notice|unlicense)", re.IGNORECASE)


def cargo(*arguments):
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


tree = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none", *sys.argv[1:])
linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
packages = json.loads(cargo("metadata", "--format-version", "1", "--all-features"))["packages"]
crates_by_text = defaultdict(list)

print("Ovenbird links Rust's standard library (MIT OR Apache-2.0) and these crates. Their notices follow the list.\n")
for package in packages:
    name, version = package["name"], package["version"]
    if (name, f"v{version}") not in linked or not package["source"]:
        continue
    print(f"{name} {version}: {package['license']}, source at https://crates.io/crates/{name}/{version}")
    # C and C++ that a crate carries has notices of its own, in deeper folders.
    for file in sorted(Path(package["manifest_path"]).parent.rglob("*")):
        if file.is_file() and NOTICE.match(file.name) and file.suffix != ".rs":
            crates_by_text[file.read_text(errors="replace").strip()].append(name)

for text, names in crates_by_text.items():
    print(f"\n{'=' * 79}\n{', '.join(dict.fromkeys(names))}\n\n{text}")
