// node levels.js FILE: opens a KTX2 file with ktx-parse, and prints its levels' bytes as they are stored.
import { readFileSync } from "node:fs";
import { read } from "ktx-parse";

for (const level of read(readFileSync(process.argv[2])).levels) process.stdout.write(level.levelData);
